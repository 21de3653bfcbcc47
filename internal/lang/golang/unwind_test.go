package golang

import (
	"slices"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/format/cfi"
	"corestack/internal/lang"
)

func cpuNamed(name arch.Name) *arch.Arch {
	return all.Arches[slices.IndexFunc(all.Arches, func(cpu *arch.Arch) bool { return cpu.Name == name })]
}

func TestRows(t *testing.T) {
	const r14 = 14
	for _, test := range []struct {
		cpu        arch.Name
		function   function
		cfaOffset  int64
		returnRule cfi.Rule
		switches   bool
	}{
		// A call pushes the return address on x86-64. On s390x a function stores it at the bottom of its frame.
		{cpu: "x86-64", function: function{frameSize: 32}, cfaOffset: 40, returnRule: cfi.Rule{Kind: cfi.AtCFA, Offset: -8}},
		{cpu: "s390x", function: function{frameSize: 32}, cfaOffset: 32, returnRule: cfi.Rule{Kind: cfi.AtCFA, Offset: -32}},
		{cpu: "s390x", returnRule: cfi.Rule{Kind: cfi.RegOffset, Source: r14}},
		{cpu: "s390x", function: function{name: "runtime.goexit", isTopFrame: true}},
		{cpu: "s390x", function: function{name: "runtime.mcall", writesSP: true}},
		{cpu: "s390x", function: function{name: "runtime.sigtramp", isTopFrame: true}, returnRule: cfi.Rule{Kind: cfi.RegOffset, Source: r14}},
		{cpu: "s390x", function: function{name: "runtime.morestack", writesSP: true}, returnRule: cfi.Rule{Kind: cfi.RegOffset, Source: r14}, switches: true},
	} {
		row := rowOf(cpuNamed(test.cpu), test.function)
		sameReturn := row.Return.Kind == test.returnRule.Kind && row.Return.Source == test.returnRule.Source && row.Return.Offset == test.returnRule.Offset
		if row.CFA.Offset != test.cfaOffset || !sameReturn || row.SwitchesStack != test.switches {
			t.Errorf("%s %+v: got %v", test.cpu, test.function, row)
		}
	}
}

func TestFramesThatTheTableDoesNotDescribe(t *testing.T) {
	if rowOf(cpuNamed("s390x"), function{name: "runtime.gogo", writesSP: true}) != nil || rowOf(cpuNamed("ppc64le"), function{name: "runtime.sigtramp"}) != nil {
		t.Error("one has a row")
	}
}

func TestAnInjectedCallHidesTheLinkRegister(t *testing.T) {
	cpu := cpuNamed("aarch64")
	row := rowOf(cpu, function{name: "runtime.sigpanic", frameSize: 48})
	link := row.Saved[len(row.Saved)-1]
	if !row.Signal || row.Saved[0].Reg != cpu.SP || row.Saved[0].Offset != 16 || link.Reg != cpu.Link || link.Kind != cfi.AtCFA {
		t.Errorf("got %v", row)
	}
}

func TestTheSignalHandlerHasAPrivateNameOnlyWithDescriptors(t *testing.T) {
	for cpu, want := range map[arch.Name]string{"ppc64": "runtime.sigtramp", "ppc64le": "sigtramp"} {
		r := runtime{Process: &lang.Process{CPU: cpuNamed(cpu)}}
		if got := r.usualName("sigtramp"); got != want {
			t.Errorf("%s: got %s, want %s", cpu, got, want)
		}
	}
}
