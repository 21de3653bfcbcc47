package langenv_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/lang/langenv"
	"corestack/internal/report"
)

func TestOwns(t *testing.T) {
	partOf := langenv.New(nil).PartOf
	for _, test := range []struct {
		symbol, module, language, statement string
		member                              uint8
		want                                bool
	}{
		{symbol: "CEEHDSP", want: true},
		{symbol: "IGZCEV5", want: true},
		{symbol: "IBMBERRI", language: "PL/I", want: true},
		{symbol: "ERR_RAISE_COND", module: "IBMHV011", language: "PL/I", want: true},
		{symbol: "__zerros", module: "CELQLIB", want: true},
		{module: "IGZCPAC", want: true},
		{symbol: "dispatch", member: 1, want: true},
		{symbol: "IGZCBSO", module: "PAYROLL", language: "COBOL", want: true},
		{symbol: "CEESTART", module: "PAYROLL", want: true},

		{symbol: "PAYMAIN"},
		{symbol: "CELLGET"},
		{symbol: "IBMPAY"},
		{symbol: "IBMquote"},
		{symbol: "IBMPAYRL", module: "IBMPAYRL", language: "PL/I"},
		{symbol: "IBMSALEA", module: "IBMSALEA", language: "COBOL"},
		{symbol: "EDCALCUL", statement: "120"},
		{symbol: "CEELING", module: "MATHS", language: "C"},
		{},
	} {
		frame := &report.Frame{Symbol: test.symbol, Module: test.module}
		frame.ZOSFrame = report.ZOSFrame{Language: test.language, Member: test.member, Statement: test.statement}
		if got := partOf(frame).IsLibrary; got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
	if !langenv.IsRoot("CEEBBEXT") || !langenv.IsRoot("CELQPCMM") || langenv.IsRoot("CEEHDSP") {
		t.Error("the roots are wrong")
	}
}

func TestMainProgram(t *testing.T) {
	const c, cobol = 3, 4
	for _, test := range []struct {
		stack  string
		member uint8
		stop   report.Stop
		want   string
	}{
		{stack: "rate main EDCZMINV CEEBBEXT", member: c, stop: report.Outermost, want: "main"},
		{stack: "rate construct CEEBBEXT", member: c, stop: report.Outermost},
		{stack: "rate main CEEOPCMM", member: c, stop: report.Outermost},
		{stack: "PAYCALC PAYMAIN CEEBBEXT", member: cobol, stop: report.Outermost, want: "PAYMAIN"},
		{stack: "PAYCALC PAYMAIN", member: cobol, stop: report.BadFrame},
	} {
		var frames []*report.Frame
		for symbol := range strings.FieldsSeq(test.stack) {
			frames = append(frames, &report.Frame{Symbol: symbol, ZOSFrame: report.ZOSFrame{Member: test.member}})
		}
		if got := cmp.Or(langenv.MainProgram(frames, test.stop), &report.Frame{}).Symbol; got != test.want {
			t.Errorf("%s: got %q, want %q", test.stack, got, test.want)
		}
	}
}

func TestKindOf(t *testing.T) {
	got := []report.Kind{langenv.KindOf("U4042", ""), langenv.KindOf("", "CEE0802C"), langenv.KindOf("U4039", "CEE5207E"), langenv.KindOf("S0C7", "CEE3207S")}
	if want := []report.Kind{report.HeapCorruption, report.HeapCorruption, report.Abort, ""}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
