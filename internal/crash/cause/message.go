package cause

import (
	"cmp"
	"slices"
	"strings"

	"corestack/internal/memory"
	"corestack/internal/report"
)

// maxMessage bounds what is taken from a dump, in bytes.
const maxMessage = 2048

// told is what a runtime said as it gave up.
type told struct {
	kind               report.Kind
	message, exception string
}

// lastWords reads the machinery from the i'th frame on. If that frame has a fault instead, it reads what the handler ran into.
func (d *diagnosis) lastWords(i int, handled bool) told {
	for handled && i > 0 && (d.frames[i].Method != report.BySignal || d.announced(i) == "") {
		i--
	}
	t, frames := told{kind: d.announced(i)}, d.machinery(i)
	switch t.kind {
	case report.Exception:
		t.exception, t.message = d.exception(frames)
	case report.Panic:
		t.message = cmp.Or(d.goPanic(frames), d.rustPanic(frames))
		if named(frames, func(name string) bool { return name == "runtime.throw" }) >= 0 && t.message == "stack overflow" {
			t.kind = report.StackOverflow
		}
	default:
		if text := d.abortMessage(i, t.kind); text != "" {
			t = glibcSaid(text, t.kind)
		}
	}
	if t.message = strings.TrimRight(t.message, "\n"); len(t.message) > maxMessage {
		t.message = strings.ToValidUTF8(t.message[:maxMessage], "") + "..."
	}
	return t
}

// text returns size bytes, or one more than a message may have; nothing if they cannot be read.
func (d *diagnosis) text(addr, size uint64) string {
	data := make([]byte, min(size, maxMessage+1))
	if d.words.Read(data, addr) != nil {
		return ""
	}
	return string(data)
}

func (d *diagnosis) cString(addr uint64) string {
	text, whole := memory.CString(d.words, addr, maxMessage+1)
	if !whole && len(text) <= maxMessage {
		return ""
	}
	return text
}

// named returns the first of frames that stands for one of these functions, or -1.
func named(frames []frame, matches func(function string) bool) int {
	return slices.IndexFunc(frames, func(f frame) bool {
		return slices.ContainsFunc(f.calls, func(call *report.Frame) bool { return matches(call.Function) })
	})
}
