package sanitizer_test

import (
	"slices"
	"testing"

	"corestack/internal/report"
	"corestack/tools/langtest"
)

func abortIn(p *langtest.Process, file string, runtime ...langtest.Frame) langtest.Result {
	p.Library.Name = file
	return p.Abort(slices.Concat(langtest.Frames("abort"), runtime, langtest.Frames("peek", "main"))...)
}

func TestWhatAddressSanitizerPrinted(t *testing.T) {
	const freed = "=====\n==7==ERROR: AddressSanitizer: attempting double-free\nSUMMARY: AddressSanitizer: double-free (app+0x12)\n"
	for text, want := range map[string]report.Sanitizer{
		freed: {Tool: report.AddressSanitizer, Error: "double-free"},
		"\n====\nSUMMARY: AddressSanitizer: 93 byte(s) leaked": {Tool: report.LeakSanitizer},
		freed + "SUMMARY: AddressSanitizer: SEGV\n":            {Tool: report.AddressSanitizer},
		"a log\nSUMMARY: AddressSanitizer: SEGV\n":             {Tool: report.AddressSanitizer},
	} {
		for _, isInFrame := range []bool{false, true} {
			langtest.ForEachCPU(t, func(t *testing.T, p *langtest.Process) {
				frames := langtest.InLibrary("", "free")
				if isInFrame {
					frames[0].Words = []uint64{p.Text(text)}
				} else {
					p.Library.Variable("", p.Text(text))
				}
				if got := abortIn(p, "libasan.so.8", frames...); *got.Sanitizer != want || got.Kind != report.Abort || got.Blamed != "peek" {
					t.Errorf("%q: got %s in %s by %+v", text, got.Kind, got.Blamed, got.Sanitizer)
				}
			})
		}
	}
}

func TestAChecksErrorMustBeTheOnlyOneThatFits(t *testing.T) {
	const title = "UndefinedBehaviorSanitizer"
	for _, test := range []struct {
		check     string
		pointedAt []string
		want      string
	}{
		{check: "__ubsan_handle_out_of_bounds_abort", want: title + ": out-of-bounds-index"},
		{check: "__ubsan_handle_divrem_overflow_abort", pointedAt: []string{"null-pointer-use", "integer-divide-by-zero"}, want: title + ": integer-divide-by-zero"},
		{check: "__ubsan_handle_divrem_overflow_abort", pointedAt: []string{"signed-integer-overflow", "integer-divide-by-zero"}, want: title},
		{check: "__ubsan_handle_divrem_overflow_abort", want: title},
	} {
		p := langtest.New(t, "s390x")
		frames := langtest.InLibrary("", test.check)
		for _, name := range test.pointedAt {
			frames[0].Words = append(frames[0].Words, p.Library.Constant(name))
		}
		abortIn(p, "libubsan.so.1", frames...).Expect(t, report.Abort, test.want, "peek")
	}
}
