package sanitizer

import (
	"slices"
	"strings"

	"corestack/internal/lang"
	"corestack/internal/memory"
)

// AddressSanitizer keeps a copy of what it prints, in pages of their own: error_message_buffer, in asan_report.cpp.
const (
	pageSize   = 4096
	bufferSize = 64 << 10
	// maxSearched is several times the size of the runtime's own variables.
	maxSearched = 64 << 20
	maxBuffers  = 16
	summary     = "SUMMARY: AddressSanitizer: "
)

// printedVerdict reads the last line of the report. The frames that made the report hold a copy of the buffer. Those of
// a check for leaks do not, and the buffer has no symbol in a stripped runtime, so it is then found among the module's variables.
func (r runtime) printedVerdict(frames lang.Frames, inRuntime lang.Frame) string {
	if verdict := r.verdictIn(r.ValuesIn(frames)); verdict != "" {
		return verdict
	}
	return r.verdictIn(r.pagesPointedAt(inRuntime))
}

// verdictIn returns nothing unless the reports at some of these addresses agree on one.
func (r runtime) verdictIn(addrs []uint64) string {
	// A report starts with a rule of equals signs, or with ==PID==.
	buffers := slices.DeleteFunc(addrs, func(addr uint64) bool { return addr%pageSize != 0 || !strings.Contains(r.Text(addr, 3), "==") })
	var verdicts []string
	for _, addr := range buffers[:min(len(buffers), maxBuffers)] {
		text, _ := memory.CString(r.Words, addr, bufferSize)
		for _, rest := range strings.Split(text, summary)[1:] {
			verdict, _, _ := strings.Cut(strings.ReplaceAll(rest, "\n", " "), " ")
			verdicts = append(verdicts, verdict)
		}
	}
	verdicts = slices.Compact(verdicts)
	if len(verdicts) != 1 {
		return ""
	}
	return verdicts[0]
}

// pagesPointedAt returns the distinct values of a module's variables that may be the start of a page.
func (r runtime) pagesPointedAt(frame lang.Frame) (pages []uint64) {
	start, end := r.Modules.At(frame.Lookup).Data()
	end = min(end, start+maxSearched)
	page := make([]byte, pageSize)
	for at := start &^ (pageSize - 1); at < end; at += pageSize {
		if r.Dump.Memory.Read(page, at) != nil {
			continue
		}
		for i := range pageSize / r.CPU.WordSize {
			if value := r.CPU.Word(page, i); value != 0 && value%pageSize == 0 {
				pages = append(pages, value)
			}
		}
	}
	slices.Sort(pages)
	return slices.Compact(pages)
}
