package rust_test

import (
	"slices"
	"testing"

	"corestack/internal/report"
	"corestack/tools/langtest"
)

// panicWith has the handler's frame start with a payload of these words.
func panicWith(p *langtest.Process, payload ...uint64) langtest.Result {
	const handler = 3
	method := p.Program.Function("_ZN3std9panicking12PanicPayload3getE")
	table := p.Record(0, uint64(len(payload)*p.CPU.WordSize), 0, 0, method)
	return p.Abort(
		langtest.Frame{Symbol: "abort"},
		langtest.Frame{Symbol: "rust_panic"},
		langtest.Frame{Symbol: "_ZN3std9panicking20rust_panic_with_hookE", Registers: []uint64{table, langtest.StackAt + handler*langtest.FrameSize}},
		langtest.Frame{Symbol: "_ZN3std9panicking19begin_panic_handlerE", Words: payload},
		langtest.Frame{Symbol: "_ZN4core9panicking9panic_fmtE"},
		langtest.Frame{Symbol: "_ZN4core6option13expect_failedE"},
		langtest.Frame{Symbol: "_ZN6ledger5entryE"})
}

func TestPayloads(t *testing.T) {
	const message = "no entry 7"
	langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
		text, length, capacity := p.Text(message+" and what follows"), uint64(len(message)), uint64(16)
		arguments := uint64(langtest.StackAt + 4*langtest.FrameSize)
		for _, test := range []struct {
			payload []uint64
			want    string
		}{
			{payload: []uint64{text, length}, want: message},
			{payload: []uint64{length, text}, want: message},
			{payload: []uint64{capacity, text, length}, want: message},
			{payload: []uint64{arguments, text, capacity, length}, want: message},
			{payload: []uint64{text, text}},
			{payload: []uint64{text, 1 << 30}},
			{payload: []uint64{p.Text("\xff\xfe"), 2}},
		} {
			panicWith(p, test.payload...).Expect(t, report.Panic, test.want, "ledger::entry")
		}
	})
}

func TestTheLibrarysStartIsNotTheProgram(t *testing.T) {
	got := langtest.New(t, "x86-64").Abort(langtest.Frames(
		"abort", "_ZN3std7process5abortE", "_ZN6ledger4mainE", "_ZN4core3ops9call_onceE", "_ZN3std2rt19lang_start_internalE", "main", "__libc_start_main", "_start")...)
	got.Expect(t, report.Abort, "", "ledger::main")
	if !slices.Equal(got.Roles[3:], slices.Repeat([]report.Role{report.Startup}, 5)) {
		t.Errorf("the roles are %v", got.Roles)
	}
}
