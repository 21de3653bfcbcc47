package le

import "time"

// Member is Language Environment's number for a language.
type Member uint8

// The members that are known.
const (
	MemberLE            Member = 1
	MemberC             Member = 3
	memberCOBOL         Member = 4 // version 5 and later
	memberOldCOBOL      Member = 5
	memberFortran       Member = 7
	memberPLI           Member = 10
	memberEnterprisePLI Member = 11
	memberAssembler     Member = 15
	memberPLX           Member = 16
)

// Unit is a compile unit, as its PPA2 and PPA4 describe it. What they do not state is zero.
type Unit struct {
	Member   Member
	Language string
	Name     string
	// Address is the unit's first entry point.
	Address  uint64
	Compiled time.Time
	Service  string
	// PPA2 is that block's address. TableID is zero unless the unit has a line table, which has the same one.
	PPA2    uint64
	TableID [16]byte

	byClang bool
}

// ppa2Form is how a PPA2 refers to other things. The entry point that leads to it says which.
type ppa2Form uint8

const (
	// ppa2WithAddresses is the older form. It has an address for its first entry point, and no flags.
	ppa2WithAddresses ppa2Form = iota
	ppa2WithOffsets
)

// Fields of a PPA2. Distances count from the PPA2.
const (
	ppa2Member     = 0x00
	ppa2Dialect    = 0x01
	ppa2Level      = 0x03
	ppa2PPA4       = 0x08 // a distance
	ppa2Timestamp  = 0x0c // a distance
	ppa2FirstEntry = 0x10 // a distance or an address
	ppa2Flags      = 0x14
	flagHasService = 0x20
	ppa2MoreFlags  = 0x15
	flagHasTableID = 0x40 // it lies just before the timestamp
)

// A PPA2's timestamp is followed by the compiler's version, and may be followed by a service level.
const (
	timestampLayout  = "20060102150405"
	timestampVersion = 14
	timestampService = 20
)

// language names a member. The C member serves several languages, which its dialect tells apart.
func (m Member) language(dialect uint64) string {
	switch m {
	case MemberLE:
		return "LE"
	case MemberC:
		return dialectName(dialect)
	case memberCOBOL, memberOldCOBOL:
		return "COBOL"
	case memberFortran:
		return "Fortran"
	case memberPLI, memberEnterprisePLI:
		return "PL/I"
	case memberAssembler:
		return "Assembler"
	case memberPLX:
		return "PL/X"
	}
	return ""
}

func dialectName(dialect uint64) string {
	switch dialect {
	case 0x00:
		return "C"
	case 0x01:
		return "C++"
	case 0x03:
		return "Swift"
	case 0x60:
		return "Go"
	case 0xe7:
		return "LLVM"
	}
	return ""
}

// unit returns the compile unit that a PPA2 describes, or nil.
func (c *Code) unit(ppa2 uint64, form ppa2Form) *Unit {
	if cached := c.units[ppa2]; cached != nil {
		return cached
	}
	u := c.decodeUnit(ppa2, form)
	if u != nil {
		c.units[ppa2] = u
	}
	return u
}

func (c *Code) decodeUnit(ppa2 uint64, form ppa2Form) *Unit {
	// A PPA2 has no eyecatcher, so these limits are all that tells one from other bytes.
	const (
		maxMember = 17
		maxLevel  = 4
	)
	// XL C's versions are those of z/OS, and clang's start at 13.
	const leastClangVersion = "10"

	s := c.storage
	member := Member(s.Field(ppa2, ppa2Member, 1))
	if member == 0 || member > maxMember || s.Field(ppa2, ppa2Level, 1) > maxLevel {
		return nil
	}
	u := &Unit{PPA2: ppa2, Member: member, Language: member.language(s.Field(ppa2, ppa2Dialect, 1))}
	timestamp := s.Relative(ppa2, ppa2, ppa2Timestamp)
	u.Compiled, _ = time.Parse(timestampLayout, s.Name(timestamp, uint64(len(timestampLayout))))
	if form == ppa2WithAddresses {
		u.Address = s.Pointer(ppa2, ppa2FirstEntry)
		return u
	}

	u.Address = s.Relative(ppa2, ppa2, ppa2FirstEntry)
	if !u.Compiled.IsZero() {
		u.byClang = member == MemberC && s.Name(timestamp+timestampVersion, 2) >= leastClangVersion
		if s.Field(ppa2, ppa2Flags, 1)&flagHasService != 0 {
			u.Service = s.CountedName(timestamp + timestampService)
		}
		if s.Field(ppa2, ppa2MoreFlags, 1)&flagHasTableID != 0 && s.Read(u.TableID[:], timestamp-uint64(len(u.TableID))) != nil {
			clear(u.TableID[:])
		}
	}
	u.Name = c.unitName(member, s.Relative(ppa2, ppa2, ppa2PPA4))
	return u
}

// unitName reads a unit's name from its PPA4, whose layout each compiler chooses for itself.
func (c *Code) unitName(member Member, ppa4 uint64) string {
	switch member {
	case memberCOBOL:
		return c.cobolUnitName(ppa4)
	case MemberC:
		return c.xlcSourcePath(ppa4)
	}
	return ""
}

func (c *Code) cobolUnitName(ppa4 uint64) string {
	const (
		nameOffsetField = 0x28
		leastNameOffset = nameOffsetField + 2
	)
	nameOffset := c.storage.Field(ppa4, nameOffsetField, 2)
	if nameOffset < leastNameOffset {
		return ""
	}
	return c.storage.CountedName(ppa4 + nameOffset)
}

// xlcSourcePath reads the PPA4 of 64-bit XL C. That of clang has another first byte, and no paths.
func (c *Code) xlcSourcePath(ppa4 uint64) string {
	const (
		xlcFirstByte = 0xc0
		// The fixed part is followed by the path of the .dbg file, and then by that of the source.
		fixedSize       = 0x38
		debugPathLength = fixedSize
		debugPath       = fixedSize + 4
		// formatField has a byte of 2, and then the size of the fixed part.
		formatField = 0x06
		knownFormat = 0x0200 | fixedSize
	)
	s := c.storage
	if s.Field(ppa4, 0, 1) != xlcFirstByte || s.Field(ppa4, formatField, 2) != knownFormat {
		return ""
	}
	sourcePath := ppa4 + debugPath + s.Field(ppa4, debugPathLength, 4)
	return s.CountedName(sourcePath)
}
