package le

import (
	"bytes"
	"cmp"
	"slices"

	"corestack/internal/format/mvs"
)

// MaxRoutineSize bounds a search for the start of a routine.
const MaxRoutineSize = 4 << 20

// Before returns the nearest routine that starts at or below addr, or nil. That
// does not prove that addr lies in it. A marker without a PPA1 is passed over,
// since it may be a constant.
func (c *Code) Before(addr uint64) *Routine {
	for page := addr &^ (mvs.PageSize - 1); addr-page < MaxRoutineSize; page -= mvs.PageSize {
		routines, cached := c.pages[page]
		if !cached && c.storage.Dumped(page) {
			routines = c.InPage(page)
			c.pages[page] = routines
		}
		for _, r := range slices.Backward(routines) {
			if r.Entry <= addr {
				return r
			}
		}
	}
	return nil
}

// Covering returns the XPLINK routine that holds addr, or nil.
func (c *Code) Covering(addr uint64) *Routine {
	r := c.Before(addr)
	if r == nil || r.Linkage != XPLINK || !r.Covers(addr) {
		return nil
	}
	return r
}

// Holding returns the routine of any linkage that holds addr, or nil. One that does not state its length
// is taken to reach as far as the next, provided that all the storage between is there to be searched.
func (c *Code) Holding(addr uint64) *Routine {
	r := c.Before(addr)
	if r == nil || r.CodeSize != 0 && !r.Covers(addr) {
		return nil
	}
	if r.CodeSize != 0 {
		return r
	}
	for page := r.Entry &^ (mvs.PageSize - 1); page <= addr; page += mvs.PageSize {
		if !c.storage.Dumped(page) {
			return nil
		}
	}
	return r
}

// entryPatterns are bytes that lie near an entry point, one for each linkage.
var entryPatterns = [...]struct {
	bytes string
	// toEntry is the distance from the bytes to the entry point.
	toEntry int
}{
	// A marker's first byte is left out. It is zero, which is slow to search for.
	{bytes: markerEyecatcher[1:], toEntry: markerSize - 1},
	{bytes: standardEyecatcher, toEntry: -entryEyecatcher},
	// This is the branch over a plain routine's name.
	{bytes: "\x47\xf0\xf0", toEntry: 0},
}

// A page is searched with a margin on each side, since a marker
// precedes its entry point and a standard eyecatcher follows it.
const (
	marginBefore = markerSize
	marginAfter  = entryEyecatcher + len(standardEyecatcher)
)

// InPage returns the routines whose entry points lie in a page, in order.
func (c *Code) InPage(page uint64) []*Routine {
	var window [marginBefore + mvs.PageSize + marginAfter]byte
	c.readWithMargins(window[:], page)

	var found []*Routine
	for _, pattern := range entryPatterns {
		for at := 0; ; at++ {
			skipped := bytes.Index(window[at:], []byte(pattern.bytes))
			if skipped < 0 {
				break
			}
			at += skipped
			offset := at + pattern.toEntry - marginBefore
			if offset < 0 || offset >= mvs.PageSize {
				continue
			}
			if entry := page + uint64(offset); c.isSureEntry(entry) {
				found = append(found, c.At(entry))
			}
		}
	}
	slices.SortFunc(found, func(a, b *Routine) int { return cmp.Compare(a.Entry, b.Entry) })
	return slices.Compact(found)
}

// readWithMargins fills window with a page and its margins. It leaves out what is not dumped.
func (c *Code) readWithMargins(window []byte, page uint64) {
	const bodyEnd = marginBefore + mvs.PageSize
	body := window[marginBefore:bodyEnd]
	if c.storage.Read(body, page) != nil {
		for at := range body { // a file can end inside a page
			if c.storage.Read(body[at:at+1], page+uint64(at)) != nil {
				break
			}
		}
	}
	_ = c.storage.Read(window[:marginBefore], page-marginBefore)
	_ = c.storage.Read(window[bodyEnd:], page+mvs.PageSize)
}

// isSureEntry reports whether there is more than a chance pattern to show that a routine starts at entry.
func (c *Code) isSureEntry(entry uint64) bool {
	r := c.decode(entry)
	if r == nil {
		return false
	}
	return r.HasPPA1 || c.isSurelyPlain(r)
}
