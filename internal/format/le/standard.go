package le

// A standard entry point starts with a branch over these fields.
const (
	entryLayout     = 0x04
	entryEyecatcher = 0x05
	entryFrameSize  = 0x08
	entryPPA1       = 0x0c // the PPA1's distance from the entry point
	entryHeaderSize = 0x10
)

// standardEyecatcher is "CEE" in EBCDIC.
const standardEyecatcher = "\xc3\xc5\xc5"

// The values of entryLayout, which says how to read the PPA1.
const (
	layoutOriginal = 0
	// layoutFASTLINK is what XL C and COBOL 6 use.
	layoutFASTLINK = 1
)

// Fields of a standard PPA1.
const (
	// standardNameOffset counts from the PPA1, and is zero if there is no name. FASTLINK counts in halfwords.
	standardNameOffset = 0x00
	// standardPPA2 is an address. FASTLINK has a distance from the entry point.
	standardPPA2 = 0x04

	// Only XL C has these two, before the name.
	xlcCodeHalfwords = 0x24
	xlcEntry         = 0x28 // the entry point's distance from the PPA1
	xlcFieldsEnd     = 0x2c
)

func (c *Code) isStandardEntry(entry uint64) bool {
	if !c.storage.Holds(entry+entryEyecatcher, standardEyecatcher) {
		return false
	}
	layout := c.storage.Field(entry, entryLayout, 1)
	return layout == layoutOriginal || layout == layoutFASTLINK
}

// decodeStandard decodes the entry point of an LE routine that does not use XPLINK.
func (c *Code) decodeStandard(entry uint64) *Routine {
	s := c.storage
	r := &Routine{Entry: entry, Linkage: Standard, FrameSize: s.Field(entry, entryFrameSize, 4)}
	ppa1 := s.Relative(entry, entry, entryPPA1)
	if s.Field(ppa1, ppa1SignatureField, 1) != ppa1Signature {
		return r
	}
	r.HasPPA1 = true
	nameOffset := s.Field(ppa1, standardNameOffset, 1)
	if s.Field(entry, entryLayout, 1) == layoutFASTLINK {
		nameOffset *= 2
		r.Unit = c.unit(s.Relative(entry, ppa1, standardPPA2), ppa2WithOffsets)
		r.CodeSize = c.xlcCodeSize(entry, ppa1, nameOffset)
	} else {
		r.Unit = c.unit(s.Pointer(ppa1, standardPPA2), ppa2WithAddresses)
	}
	if nameOffset != 0 {
		r.Name = s.CountedName(ppa1 + nameOffset)
	}
	return r
}

// xlcCodeSize returns the length of a routine's code, if its PPA1 is XL C's, and otherwise zero.
// Such a PPA1 is told by the field that leads back to the entry point.
func (c *Code) xlcCodeSize(entry, ppa1, nameOffset uint64) uint64 {
	const lengthMask = 0x0fffffff
	if nameOffset < xlcFieldsEnd || c.storage.Relative(ppa1, ppa1, xlcEntry) != entry {
		return 0
	}
	halfwords := c.storage.Field(ppa1, xlcCodeHalfwords, 4) & lengthMask
	return 2 * halfwords
}
