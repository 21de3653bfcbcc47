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
		routines, known := c.pages[page]
		if !known && c.storage.Dumped(page) {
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
	if r := c.Before(addr); r != nil && r.Linkage == XPLINK && r.Covers(addr) {
		return r
	}
	return nil
}

// InPage returns the routines whose entry points lie in a page, in order.
func (c *Code) InPage(page uint64) []*Routine {
	// A marker precedes its entry point, and an eyecatcher follows it.
	var window [markerSize + mvs.PageSize + 8]byte
	body := window[markerSize : markerSize+mvs.PageSize]
	if c.storage.Read(body, page) != nil {
		for at := range body { // a file can end inside a page
			if c.storage.Read(body[at:at+1], page+uint64(at)) != nil {
				break
			}
		}
	}
	_ = c.storage.Read(window[:markerSize], page-markerSize)
	_ = c.storage.Read(window[markerSize+mvs.PageSize:], page+mvs.PageSize)

	var found []*Routine
	for _, sign := range [...]struct {
		bytes string
		// toEntry leads from the bytes to the entry point.
		toEntry int
	}{{marker[1:], markerSize - 1}, {eyecatcher, -5}, {"\x47\xf0\xf0", 0}} {
		for at := 0; ; at++ {
			next := bytes.Index(window[at:], []byte(sign.bytes))
			if next < 0 {
				break
			}
			at += next
			if offset := uint64(at + sign.toEntry - markerSize); offset < mvs.PageSize {
				if r := c.decode(page + offset); r != nil && (r.HasPPA1 || c.isNamedPlainly(r)) {
					found = append(found, c.At(r.Entry))
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b *Routine) int { return cmp.Compare(a.Entry, b.Entry) })
	return slices.Compact(found)
}

// isNamedPlainly is the stricter test for a routine that nothing is known to call: its branch goes just past its name.
func (c *Code) isNamedPlainly(r *Routine) bool {
	return r.Linkage == Plain && len(r.Name) > 1 && c.branchAt(r.Entry)-(5+c.storage.Field(r.Entry, 4, 1)) <= 3
}
