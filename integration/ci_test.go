//go:build integration

package integration

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

// job is a directory with corestack and the program hoard in it.
type job struct {
	target
	dir string
}

func newJob(t *testing.T) job {
	j := job{target: target{ABI: abisNamed("x86-64")[0], T: t}, dir: t.TempDir()}
	_, err := guest.Command("", "go", "build", "-o", j.dir, "../cmd/corestack")
	j.check(err)
	j.tool("gcc", "-O2", "-g", "testdata/hoard.c", "-o", filepath.Join(j.dir, "hoard"))
	return j
}

func (j job) sh(script string) (stdout string, status int) {
	command := exec.Command("sh", "-c", script)
	command.Dir, command.Env = j.dir, append(os.Environ(), "PATH="+j.dir+":"+os.Getenv("PATH"), "CORES="+fixture.Path())
	output, _ := command.Output() // the status says more
	return string(output), command.ProcessState.ExitCode()
}

func (j job) expectBugs(script string, status int, want ...string) (result report.Triage) {
	j.Helper()
	output, gotStatus := j.sh(script)
	j.check(json.Unmarshal([]byte(output), &result))
	var got []string
	for _, g := range result.Groups {
		got = append(got, g.Signature.Text)
	}
	if slices.Sort(got); !slices.Equal(got, want) || gotStatus != status {
		j.Errorf("%s: exit %d with %q and %v, want %d with %q", script, gotStatus, got, result.Warnings, status, want)
	}
	return result
}

func TestRunWithTheKernelsCores(t *testing.T) {
	j := newJob(t)
	if pattern := string(fixture.Read(t, "/proc/sys/kernel/core_pattern")); pattern[0] == '|' {
		if result := j.expectBugs("corestack run --json -- ./hoard", 134); len(result.Warnings) < 2 {
			t.Errorf("with the pattern %q, the warnings are %v", pattern, result.Warnings)
		}
		return
	}
	j.expectBugs("ulimit -Sc 0; corestack run --json --fail-on new -- sh -c './hoard; true'", 3, "assert(heap == NULL) | audit")
	j.expectBugs("corestack run --json --timeout 1s -- ./hoard hang", 134, "hang | await_child", "hang | await_parent")
	if result := j.expectBugs("ulimit -Hc 0; corestack run --json -- sh -c 'kill -SEGV $$'", 139); len(result.Warnings) != 2 || result.Warnings[1].Code != report.NoCore {
		t.Errorf("with no room for a core, the warnings are %v", result.Warnings)
	}
}

func TestRunUnderQEMU(t *testing.T) {
	j := newJob(t)
	s390x := target{ABI: abisNamed("s390x")[0], T: t}
	s390x.tool("gcc", "-O2", "-g", "-static", "testdata/causes.c", "-o", filepath.Join(j.dir, "failed_assert"))
	j.expectBugs("echo 0 >/proc/self/coredump_filter; corestack run --json -- qemu-s390x ./failed_assert", 134, "assert(length < 10) | failed_assert")
}

func TestGDBOpensABundlesCore(t *testing.T) {
	const gdb = "timeout 60 prlimit --as=4000000000 gdb -nx -batch "
	j := newJob(t)
	_, status := j.sh(gdb + "-ex run -ex 'gcore whole' hoard && corestack bundle whole -o crash.zip --no-files && python3 -m zipfile -e crash.zip .")
	whole, _ := j.sh(gdb + "-ex bt hoard whole")
	cut, _ := j.sh(gdb + "-ex bt hoard core")
	frames := regexp.MustCompile(`(?m)^#.*`)
	if status != 0 || !strings.Contains(cut, " in audit ") || !slices.Equal(frames.FindAllString(cut, -1), frames.FindAllString(whole, -1)) {
		t.Errorf("exit %d; gdb shows:\n%s\nand of the whole core:\n%s", status, cut, whole)
	}
	if size := len(fixture.Read(t, filepath.Join(j.dir, "core"))); size > 256<<10 {
		t.Errorf("the core still has %d bytes", size)
	}
}

func TestShardsUnderGNUParallel(t *testing.T) {
	j := newJob(t)
	whole, _ := j.sh(`corestack triage --json "$CORES"`)
	merged, status := j.sh(`mkdir shards && find "$CORES" -type f | parallel -n 25 'corestack triage --json {} >shards/{#}.json' && corestack triage --json shards`)
	if status != 0 || merged != whole || !strings.Contains(whole, "discount_of") {
		t.Errorf("exit %d, and %d bytes where one run gives %d", status, len(merged), len(whole))
	}
}

func TestRunKeepsEachTestsCore(t *testing.T) {
	j := newJob(t)
	j.tool("gcc", "-O2", "-g", "testdata/causes.c", "-o", filepath.Join(j.dir, "causes"))
	result := j.expectBugs(`for name in null_read wild_write plain_abort; do ln -s causes $name; done
		corestack run --json --fail-on new -- sh -c './null_read --token=sesame --case=1; sleep .1; ./wild_write; mkdir deep; cd deep; ../plain_abort; true'`,
		3, "abort | plain_abort", "bad-access | wild_write", "null-dereference | null_read")
	hasCommand := func(g report.Group) bool { return g.Members[0].Command == "./null_read --token=*** --case=1" }
	if len(result.Failed) > 0 || !slices.ContainsFunc(result.Groups, hasCommand) {
		t.Errorf("the failures are %v, and the groups %+v", result.Failed, result.Groups)
	}
}

func TestABundleOfAKernelsCoreHoldsNoEnvironment(t *testing.T) {
	j := newJob(t)
	found, status := j.sh(`DEPLOY=6f1d0c52b7e94a38-3d9a17 corestack run -- ./hoard >/dev/null; core=$(ls core* | grep -vx corestack)
		corestack bundle $core -o crash.zip >/dev/null && python3 -m zipfile -e crash.zip out && grep -rl 0c52b7e94a38 $core out | grep -c . && corestack bt --strict crash.zip >/dev/null`)
	if found != "1\n" || status != 0 {
		t.Errorf("exit %d, and the value is in %s files", status, found)
	}
}

func TestASourceThatChangedIsNotShown(t *testing.T) {
	j := newJob(t)
	const crash = `echo 'int main(void) { return *(volatile int *)0; }' >app.c; clang -gdwarf-5 app.c -o app; corestack run -- ./app >/dev/null; mv core.* dump; `
	same, _ := j.sh(crash + `sed -i 's/$/\r/' app.c; corestack bt dump`)
	changed, _ := j.sh(`echo 'int innocent;' >app.c; touch -d yesterday app.c; corestack bt dump`)
	if !strings.Contains(same, "> 1 | int main") || strings.Contains(changed, "innocent") || !strings.Contains(changed, "not the version that was compiled") {
		t.Errorf("with the same source:\n%s\nand with another:\n%s", same, changed)
	}
}

func TestOverloadsHaveOnePlaceInEveryBuild(t *testing.T) {
	want := map[string]string{
		"order": "(shop::Order*)", "invoice": "(shop::Invoice const&, size_t)", "narrow": "(int32_t)", "wide": "(int64_t)", "nothing": "()", "instance": "(shop::Order*) const",
	}
	forEach(t, abisNamed("m68k", "s390x", "x86-64"), func(t target) {
		for _, level := range []string{"-O0", "-O2"} {
			exe := filepath.Join(t.TempDir(), "overloads")
			t.tool("g++", level, "-g", "-static", "testdata/overloads.cc", "-o", exe)
			for way, parameters := range want {
				core, err := t.Emulate(t.TempDir(), exe, way)
				t.check(err)
				signature := t.backtrace(core, module.Options{}).Signature
				if signature.Place != (report.Place{File: "overloads.cc", Parameters: parameters}) || signature.Quality != report.Strong {
					t.Errorf("%s %s: the signature is %+v", level, way, signature)
				}
			}
		}
	})
}
