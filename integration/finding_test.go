//go:build integration

package integration

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

func TestProgramsStartedAndKeptInOddWays(t *testing.T) {
	forEach(t, bigAndLittle(), func(t target) {
		root := t.TempDir()
		fixture.Write(t, fixture.Read(t, t.loader()), root, t.Loader)
		fixture.Write(t, fixture.Read(t, t.library("libc.so.6")), root, "srv/app/libc.so.6")
		build := func(name, scenario string, flags ...string) string {
			path := filepath.Join(root, name)
			t.tool("gcc", append(flags, "-O2", "-g", "-Wl,--build-id", "-DSCENARIO="+scenario, "testdata/hosted.c", "testdata/records.c", "-o", path)...)
			return path
		}
		build("app", failedAssert.name)
		build("patched", failedAssert.name)
		build("assembly", inAssembly.name)
		kept := fixture.Write(t, fixture.Read(t, build("doomed", deleted.name)), t.TempDir(), "any-name")
		t.shell(root, `ln -s /app alias && patchelf --set-interpreter "/$(printf './%.0s' $(seq 2000))`+t.Loader+`" patched`)
		cores := t.crashInGuest(root, "/alias", "/patched", "/doomed", "/assembly")
		t.check(os.Remove(filepath.Join(root, "doomed")))

		inRoot := module.Options{Sysroot: disk.Root(root)}
		linked := t.backtrace(cores[0], inRoot)
		if t.checkScenario(failedAssert, linked); linked.Dump.Executable != "/app" {
			t.Errorf("through a link, the executable is %s", linked.Dump.Executable)
		}

		patched := t.backtrace(cores[1], inRoot)
		i := slices.IndexFunc(patched.Modules, func(m report.Module) bool { return m.Name == "patched" })
		if m := patched.Modules[i]; m.Match != report.Unverified || m.BuildID != "" {
			t.Errorf("with its build ID past the first page, the program is %+v", m)
		}
		patched.Modules = nil
		t.checkScenario(failedAssert, patched)

		t.checkScenario(deleted, t.backtrace(cores[2], module.Options{Sysroot: disk.Root(root), Search: []string{filepath.Dir(kept)}}))

		assembly := t.backtrace(cores[3], inRoot)
		if t.checkScenario(inAssembly, assembly); assembly.Threads[0].Frames[1].Method != report.ByPrologue {
			t.Errorf("the caller of assembly is %+v", assembly.Threads[0].Frames[1])
		}
	})
}

var (
	deleted    = scenario{name: "deleted", frames: []string{"check", "deleted", "main"}}
	inAssembly = scenario{name: "in_assembly", frames: []string{"in_assembly", "main"}}
)

func TestRebuiltProgramIsRejectedWithoutABuildID(t *testing.T) {
	forEach(t, bigAndLittle(), func(t target) {
		for _, linking := range []string{"-pie", "-static"} {
			dir := t.TempDir()
			build := func(name string, flags ...string) string {
				t.tool("gcc", append(flags, "-O2", "-g", linking, "-Wl,--build-id=none", "-DSCENARIO=failed_assert", "testdata/hosted.c", "testdata/records.c", "-o", filepath.Join(dir, name))...)
				return filepath.Join(dir, name)
			}
			core, err := t.Emulate(dir, "-L", "/usr/"+t.Triplet(), build("app"))
			t.check(err)
			r := t.backtrace(core, module.Options{Exe: build("rebuilt", "-falign-functions=256")})
			if !slices.ContainsFunc(r.Modules, func(m report.Module) bool { return m.Name == "app" && m.Match == report.Mismatch }) || slices.Contains(functionsOf(r), "main") {
				t.Errorf("%s: got %+v", linking, r.Modules)
			}
		}
	})
}

func TestDebianDebuginfodServer(t *testing.T) {
	x := target{ABI: bigAndLittle()[0], T: t}
	served, root := t.TempDir(), t.TempDir()
	x.shell(served, debugForms["dwz-debug-file"])
	fixture.Write(t, fixture.Read(t, filepath.Join(served, "app")), root, "app")
	core := x.crashInGuest(root, "/app")[0]

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	x.check(err)
	_, port, _ := strings.Cut(listener.Addr().String(), ":")
	x.check(listener.Close())
	server := exec.Command("debuginfod", "-p", port, "-d", ":memory:", "-F", served)
	server.Env = []string{}
	x.check(server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	url := "http://127.0.0.1:" + port
	for _, wanted := range [][2]string{{"app", "executable"}, {"d", "debuginfo"}, {"renamed", "debuginfo"}} {
		x.awaitServed(fmt.Sprintf("%s/buildid/%s/%s", url, x.open(filepath.Join(served, wanted[0])).BuildID, wanted[1]))
	}

	cache := t.TempDir()
	t.Setenv("DEBUGINFOD_URLS", url)
	t.Setenv("DEBUGINFOD_CACHE_PATH", cache)
	x.expectOrders("from the server", x.backtrace(core, module.Options{}))

	// elfutils' own client must find the same files with the server gone, and so must ours.
	_, _ = server.Process.Kill(), server.Wait()
	id := string(x.open(filepath.Join(served, "app")).BuildID)
	if found, err := exec.Command("debuginfod-find", "debuginfo", id).Output(); err != nil || strings.TrimSpace(string(found)) != filepath.Join(cache, id, "debuginfo") {
		t.Errorf("debuginfod-find gives %q, %v", found, err)
	}
	x.expectOrders("from the cache", x.backtrace(core, module.Options{}))
}

// awaitServed waits for the server's scan to reach a file.
func (t target) awaitServed(url string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if response, err := http.Get(url); err == nil {
			if t.check(response.Body.Close()); response.StatusCode == http.StatusOK {
				return
			}
		}
	}
	t.Fatalf("%s is not served", url)
}
