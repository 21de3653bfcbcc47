package libc

import (
	"strings"

	"corestack/internal/lang"
	"corestack/internal/module"
)

// This is struct abort_msg_s, in glibc's include/stdlib.h. It is mapped as pages of its own.
const (
	recordSizeAt = 0 // an unsigned int
	recordTextAt = 4

	smallestPage = 4096
	largestPage  = 64 << 10
)

// storedMessage follows __abort_msg. Without that symbol, it looks through the library's data for a pointer to such a record.
func (l library) storedMessage(holder *module.Module) string {
	const maxSearched = 1 << 20
	if holder == nil {
		return ""
	}
	if variable, ok := holder.Variable("__abort_msg"); ok {
		return l.recordText(l.Words.Field(variable, 0))
	}
	start, end := holder.Data()
	for at := end - min(end-start, maxSearched); at < end; at += l.PointerAlign() {
		if text := l.recordText(l.Words.Field(at, 0)); text != "" {
			return text
		}
	}
	return ""
}

// recordText returns nothing unless addr points at what looks like the record.
func (l library) recordText(addr uint64) string {
	if addr == 0 || addr%smallestPage != 0 {
		return ""
	}
	size := uint64(l.Int32At(addr + recordSizeAt))
	if size == 0 || size%smallestPage != 0 {
		return ""
	}
	text := l.CString(addr + recordTextAt)
	isCut := len(text) > lang.MaxMessage
	// A short message takes one page, and ends its line.
	if !isCut && (size > largestPage || !strings.HasSuffix(text, "\n")) {
		return ""
	}
	return text
}
