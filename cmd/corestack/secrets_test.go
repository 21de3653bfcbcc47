package main

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

const (
	tokenValue = "tok-6f1d0c52b7e94a38-3d9a"
	longFolder = "/builds/nightly/2026-01-31/linux-s390x/release-with-debug-info/components/json/tests/"
)

// startedWith returns a CPU's orders.core, as if its process had been given these arguments and environment. It
// keeps a copy of half the first variable's value on its stack, and has taken its last argument off argv.
func startedWith(t *testing.T, cpu string, arguments, environment []string) string {
	data := fixture.Read(t, fixture.Path(cpu, "orders.core"))
	file := must(elf.NewFile(bytes.NewReader(data)))
	c := fixture.Core{Order: file.ByteOrder, Word: 4 * int(file.Class)}

	const stackAt, stackSize, atEntry, atRandom = 0x7f000000, 4096, 9, 25
	texts := slices.Concat(arguments, environment)
	stringsAt := stackAt + stackSize - uint64(len(strings.Join(texts, "\x00"))) - 1
	var pointers []uint64
	for at, i := stringsAt, 0; i < len(texts); i++ {
		pointers = append(pointers, at)
		at += uint64(len(texts[i])) + 1
	}
	pointers[len(arguments)-1] = 0
	auxv := c.Ints(c.Word, 6, 4096, 17, 100, atEntry, must(elf.Open(fixture.Path(cpu, "orders"))).Entry, atRandom, stringsAt-16, 0, 0)
	vectors := c.Ints(c.Word, slices.Concat([]uint64{uint64(len(arguments))}, pointers[:len(arguments)], []uint64{0}, pointers[len(arguments):], []uint64{0})...)
	_, value, _ := strings.Cut(environment[0], "=")
	stack := fixture.Fields{
		100: []byte(value[len(value)/2:]), 1024: slices.Concat(vectors, auxv), int(stringsAt - stackAt): []byte(strings.Join(texts, "\x00")),
	}.Struct(stackSize)

	const processInfoSize, commandAt, commandSize = 136, 56, 79
	line := strings.Join(arguments, " ")
	processInfo := fixture.Fields{commandAt: []byte(line[:min(len(line), commandSize)])}.Struct(processInfoSize)
	c.Machine = file.Machine
	for _, segment := range file.Progs {
		contents := must(io.ReadAll(segment.Open()))
		if segment.Type == elf.PT_NOTE {
			// Of two notes, the later one counts.
			c.Notes = append(c.Notes, slices.Concat(contents, c.Note("CORE", 6, auxv)))
			original := []byte("/srv/app/orders ")
			copy(c.Notes[0][bytes.Index(contents, original):], processInfo[commandAt:])
		} else {
			c.Loads = append(c.Loads, fixture.Load{ProgHeader: segment.ProgHeader, Data: contents})
		}
	}
	c.Loads = append(c.Loads, fixture.Load{ProgHeader: elf.ProgHeader{Type: elf.PT_LOAD, Flags: elf.PF_R | elf.PF_W, Vaddr: stackAt, Memsz: stackSize}, Data: stack})
	dir := t.TempDir()
	copyOf(t, cpu, "orders", dir, "orders")
	return fixture.Write(t, c.Bytes(t), dir, "core")
}

func coreIn(bundle string) string {
	archive := must(zip.OpenReader(bundle))
	defer func() { _ = archive.Close() }()
	return string(must(fs.ReadFile(archive, "core")))
}

func TestTheWholeCommandLineWithoutItsSecrets(t *testing.T) {
	arguments := []string{"orders", "--key", "a pin", longFolder, "ftp://me:sesame@host", "--gtest_filter=Json.InsertNull"}
	const shown = "orders --key *** " + longFolder + " ftp://***@host --gtest_filter=Json.InsertNull"
	for _, cpu := range []string{"s390x", "m68k", "x86-64"} {
		core := startedWith(t, cpu, arguments, []string{"DEPLOY=" + tokenValue, "PWD=/srv/app", "PIN=9173"})
		bundle := bundled(t, core)
		for _, dump := range []string{core, bundle} {
			r := backtrace(t, dump)
			expect(t, "the command", r.Dump.Command, shown)
			expectAll(t, "the stack", places(r.Threads[0]), ordersStack(t))
		}
		expect(t, "the command, on request", backtrace(t, core, "--keep-secrets").Dump.Command, strings.Join(arguments, " "))

		blanked, whole := coreIn(bundle), coreIn(bundled(t, core, "--keep-secrets"))
		for _, secret := range []string{tokenValue[len(tokenValue)/2:], "PIN=9173", "a pin", "sesame"} {
			expect(t, secret+" in the bundles", fmt.Sprint(strings.Contains(blanked, secret), strings.Contains(whole, secret)), "false true")
		}
	}
}

func TestTriageShowsNoSecretOfASavedReport(t *testing.T) {
	dir := t.TempDir()
	savedAs(t, dir, 1, func(r *report.Report) {
		r.Dump.Command = "orders --token=sesame --case=refund"
		r.Threads[0].Frames[0].Particulars = &report.Particulars{Locals: []report.Variable{{Name: "word", Value: "sesame"}}}
	})
	for _, format := range []string{"text", "json", "markdown", "junit", "html"} {
		text := corestack("triage", dir, "--format", format).stdout
		expect(t, "a secret in "+format, strings.Contains(text, "sesame"), false)
		expectText(t, text, "--case=refund")
	}
	expectText(t, corestack("triage", dir, "--keep-secrets").stdout, "--token=sesame", "word = sesame")
}

func TestABundleOfATextHoldsNoStorageOrVariables(t *testing.T) {
	text := textFile(t, " export DB_USER='sesame street'\n"+string(fixture.Read(t, textPath("threads.txt"))))
	blanked, whole := coreIn(bundled(t, text)), coreIn(bundled(t, text, "--keep-secrets"))
	for _, secret := range []string{"street", "E3998183"} {
		expect(t, secret+" in the bundles", fmt.Sprint(strings.Contains(blanked, secret), strings.Contains(whole, secret)), "false true")
	}
}

func TestAStrangersPathsLeadToNoLocalFile(t *testing.T) {
	local := t.TempDir()
	secret := strings.Repeat("sesame\n", 100)
	showsSecret := func(args ...string) bool {
		return strings.Contains(corestack(append([]string{"bt"}, args...)...).stdout, "sesame")
	}
	// The program names its source as ./././src/hook.c, and so as a file of the current directory.
	dir := t.TempDir()
	fixture.Write(t, bytes.ReplaceAll(fixture.Read(t, fixture.Path("m68k", "hook")), []byte("/build\x00"), []byte("./././\x00")), dir, "hook")
	core := copyOf(t, "m68k", "hook.core", dir, "core")
	bundle := bundled(t, core)
	source := fixture.Write(t, []byte(secret), local, "src", "hook.c")
	t.Chdir(local)
	expect(t, "one's own program", showsSecret(core), true)
	expect(t, "a bundle", showsSecret(bundle), false)
	expect(t, "a bundle, with a map", showsSecret(bundle, "--source-map", "src=src"), true)

	elsewhere := fixture.Write(t, []byte(secret), t.TempDir(), "id_rsa")
	expect(t, "making a link", errors.Join(os.Remove(source), os.Symlink(elsewhere, source)), nil)
	expect(t, "a link", showsSecret(core), false)
}

func TestTextFromADumpIsNoLogCommand(t *testing.T) {
	const forged = "::error::a\n  ::stop-commands::b\n##[error]c ###vso[task.complete]d ##teamcity[e] \u009b31m \u202e"
	dir := t.TempDir()
	savedAs(t, dir, 1, func(r *report.Report) {
		r.Crash.Message, r.Dump.Command, r.Dump.Executable, r.Signature.Text, r.Threads[0].Frames[0].Function = forged, forged, forged, forged, forged
	})
	command := regexp.MustCompile(`(?m)^\s*::|##\w*\[|[\x{9b}\x{202e}]`)
	for _, format := range []string{"text", "json", "markdown", "junit", "html"} {
		for _, more := range []string{"--brief", "--raw"} {
			expect(t, "a command in "+format, command.FindString(corestack("triage", dir, "--format", format, more).stdout), "")
		}
	}
	expect(t, "the message in JSON", triaged(t, dir).Groups[0].Report.Crash.Message, forged)
}
