//go:build integration

package integration

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/disk"
	"corestack/internal/module"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
)

// heldValues are what testdata/values.c was written to hold, by function and name. An address is left out.
var heldValues = map[string]string{
	"peek offset": "-5", "peek doubled": "-10",
	"innermost tiny": "-5", "innermost ratio": "1.5", "innermost precise": "-0.1", "innermost large": "-9000000000", "innermost name": `"tab\there"`,
	"clobbering dead": "1234567", "clobbering live": "65000",
	"records by_value": "{x = -7, y = 8}", "records maximum": "4294967295", "records extended": "1024.5",
	"records flags": "{low = 5, negative = -20, wide = 737894400291, set = true}",
	"records shape": `{corners = {{x = 1, y = -2}, {x = 3, y = 4}}, label = "box", area = 2.25, mood = ANGRY}`,
	"records grid":  "{{1, 2, 3}, {4, 5, -6}}", "records calls": "200", "records initial": "107 'k'", "records pass": "7",
}

func TestValues(t *testing.T) {
	forEach(t, homeABIs(), func(t target) {
		root := t.TempDir()
		builds := [][]string{{"-O0"}, {"-O2"}, {"-O0", "-gdwarf-2"}, {"-O2", "-gdwarf-4"}, {"-O2", "-gsplit-dwarf"}, {"-O2", "-gdwarf-4", "-gsplit-dwarf"}}
		if t.Arch == "riscv64" {
			builds = builds[:4] // its linker moves code, so gcc's split DWARF is wrong
		}
		var programs []string
		for _, flags := range builds {
			programs = append(programs, "/values"+strings.Join(flags, ""))
			t.tool("gcc", append(flags, "-g", "testdata/values.c", "-o", filepath.Join(root, programs[len(programs)-1]))...)
		}
		for i, core := range t.crashAll(root, programs) {
			r, err := crash.Analyze(core, analysis.Options{Files: module.Options{Sysroot: disk.Root(root)}, Details: analysis.Details{Values: true}})
			t.check(err)
			shown := t.checkValues(programs[i], r.Threads[0].Frames)
			t.Logf("%s: %d of %d are shown", programs[i], shown, len(heldValues))
			if least := map[string]int{"-O0": len(heldValues), "-O2": 2 * len(heldValues) / 3}[builds[i][0]]; shown < least {
				t.Errorf("%s: want at least %d", programs[i], least)
			}
		}
	})
}

func TestValuesOfCXX(t *testing.T) {
	x, dir := target{ABI: abisNamed("s390x")[0], T: t}, t.TempDir()
	x.tool("g++", "-g", "-static", "-x", "c++", "-o", filepath.Join(dir, "app"), fixture.Write(t, []byte(`#include <string>
		struct Base { int id = 4; };
		struct Named : Base { std::string name = "ada"; };
		int fail(const Named &who, int *nothing) { return *nothing; }
		int main() { return fail(Named(), nullptr); }`), dir, "app.cc"))
	core, err := x.Emulate(dir, "./app")
	x.check(err)
	r, err := crash.Analyze(core, analysis.Options{Details: analysis.Details{Values: true}})
	x.check(err)
	if who := r.Threads[0].Frames[0].Arguments[0]; who.Type != "const Named &" || !strings.HasSuffix(who.Value, `: {<Base> = {id = 4}, name = "ada"}`) {
		t.Errorf("got %+v", who)
	}
}

// checkValues counts those that are whole. Every other must be listed, and say that it is unavailable.
func (t target) checkValues(label string, frames []*report.Frame) (shown int) {
	listed := 0
	for _, frame := range frames {
		if filepath.Base(frame.File) != "values.c" {
			continue
		}
		for _, v := range slices.Concat(frame.Arguments, frame.Locals) {
			want, isSet := heldValues[frame.Function+" "+v.Name]
			if isSet {
				listed++
			}
			got := regexp.MustCompile(`^0x\w+ `).ReplaceAllString(v.Value, "")
			partly := regexp.MustCompile("^" + regexp.MustCompile("<[^>]*>").ReplaceAllString(regexp.QuoteMeta(got), ".+") + "$")
			switch {
			case v.Value == "" && v.Unavailable != "", v.MayBeUnset && !isSet:
			case got == want:
				shown++
			case !partly.MatchString(want):
				t.Errorf("%s: %s in %s is %s, want %q", label, v.Name, frame.Function, v.Value, want)
			}
		}
	}
	if listed != len(heldValues) {
		t.Errorf("%s: %d variables are listed, want %d", label, listed, len(heldValues))
	}
	return shown
}
