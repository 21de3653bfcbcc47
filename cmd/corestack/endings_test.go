//go:build linux

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"corestack/tools/fixture"
)

func filesUnder(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// started runs a command whose temporary files go to a new directory. end waits for it, and expects that to be empty.
func started(t *testing.T, command *exec.Cmd) (dir string, end func() (state, stderr string)) {
	t.Helper()
	var stderr strings.Builder
	dir = t.TempDir()
	command.Dir, command.Stderr, command.Env = dir, &stderr, append(command.Env, "TMPDIR="+dir, "DEBUGINFOD_CACHE_PATH="+dir)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	return dir, func() (string, string) {
		t.Helper()
		_ = command.Wait() // its state says how it ended
		expectAll(t, "the files that are left", filesUnder(dir), nil)
		return command.ProcessState.String(), stderr.String()
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	command := process(t, "bt", "--raw", zosPath("recursion"))
	out := must(command.StdoutPipe())
	_, end := started(t, command)
	expect(t, "closing the pipe", out.Close(), nil)
	expect(t, "the end", fmt.Sprint(end()), "signal: broken pipe")
}

func TestInterruptWhileUnpacking(t *testing.T) {
	command := process(t, "bt", "-")
	in := must(command.StdinPipe())
	_, end := started(t, command)
	must(in.Write(bytes.Repeat([]byte("more than a pipe holds"), 100_000)))
	expect(t, "sending the signal", command.Process.Signal(syscall.SIGTERM), nil)
	expect(t, "the end", fmt.Sprint(end()), "signal: terminated")
}

// A download, a bundle and a known list are written in the same way. Only the first can be held up halfway.
func TestInterruptWhileWriting(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(make([]byte, 1<<20))
		<-r.Context().Done()
	}))
	defer server.Close()
	for _, ending := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		// A shell's background job would pass on that SIGINT is ignored.
		signal.Notify(make(chan os.Signal, 1), ending)
		command := process(t, "bt", copyOf(t, "m68k", "orders.core", t.TempDir(), "core"))
		command.Env = append(command.Env, "DEBUGINFOD_URLS="+server.URL)
		dir, end := started(t, command)
		signal.Reset(ending)
		for start := time.Now(); filesUnder(dir) == nil && time.Since(start) < time.Minute; {
			time.Sleep(time.Millisecond)
		}
		expect(t, "the files that are being written", len(filesUnder(dir)), 1)
		expect(t, "sending the signal", command.Process.Signal(ending), nil)
		expect(t, "the end", fmt.Sprint(end()), "signal: "+ending.String())
	}
}

func TestFullDisk(t *testing.T) {
	core := fixture.Path("m68k", "orders.core")
	for want, args := range map[string][]string{
		"set TMPDIR to a directory with room": {"bt", zosPath("o2")},
		"crash.zip cannot be written":         {"bundle", core, "-o", "crash.zip"},
		"known.txt cannot be written":         {"triage", core, "--known", "known.txt", "--write-known"},
		"the report could not be written":     {"bt", core},
		"the output could not be written":     {"info", core},
	} {
		command := process(t, args...)
		command.Path, command.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 0 && exec "$@" >/dev/full`, "sh"}, command.Args...)
		_, end := started(t, command)
		state, stderr := end()
		expect(t, want+": the end", fmt.Sprint(state, ", lines: ", strings.Count(stderr, "\n")), "exit status 2, lines: 1")
		expectText(t, stderr, want)
	}
}

func TestFileThatShrinksWhileMapped(t *testing.T) {
	exe := copyOf(t, "m68k", "orders", t.TempDir(), "orders")
	command := process(t, "symbolize", exe)
	in, out := must(command.StdinPipe()), bufio.NewReader(must(command.StdoutPipe()))
	_, end := started(t, command)
	pc := pcs(backtrace(t, fixture.Path("m68k", "orders.core")).Threads[0])[0]
	must(fmt.Fprintln(in, pc))
	expectText(t, must(out.ReadString('\n')), "discount_of")
	expect(t, "truncating", os.Truncate(exe, 0), nil)
	must(fmt.Fprintln(in, pc))
	expectText(t, fmt.Sprint(end()), "exit status 2", "changed while it was being read")
}
