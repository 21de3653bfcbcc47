package le

import "time"

// Member is Language Environment's number for a language.
type Member uint8

// The members that are treated specially.
const (
	MemberLE    Member = 1
	MemberC     Member = 3
	memberCOBOL Member = 4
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

	byClang bool
}

func (m Member) language(dialect uint64) string {
	switch m {
	case MemberLE:
		return "LE"
	case MemberC:
		return map[uint64]string{0x00: "C", 0x01: "C++", 0x03: "Swift", 0x60: "Go", 0xe7: "LLVM"}[dialect]
	case memberCOBOL, 5:
		return "COBOL"
	case 7:
		return "Fortran"
	case 10, 11:
		return "PL/I"
	case 15:
		return "Assembler"
	case 16:
		return "PL/X"
	}
	return ""
}

// unit decodes a PPA2. The older form has addresses for offsets, and no flags.
func (c *Code) unit(ppa2 uint64, modern bool) *Unit {
	const maxMember, maxLevel = 17, 4
	if known := c.units[ppa2]; known != nil {
		return known
	}
	s := c.storage
	u := &Unit{Member: Member(s.Field(ppa2, 0, 1))}
	if u.Member == 0 || u.Member > maxMember || s.Field(ppa2, 3, 1) > maxLevel {
		return nil
	}
	c.units[ppa2] = u
	u.Language = u.Member.language(s.Field(ppa2, 1, 1))
	stamp := s.Relative(ppa2, ppa2, 0x0c)
	u.Compiled, _ = time.Parse("20060102150405", s.Name(stamp, 14))
	if !modern {
		u.Address = s.Pointer(ppa2, 0x10)
		return u
	}
	u.Address = s.Relative(ppa2, ppa2, 0x10)
	if !u.Compiled.IsZero() {
		const hasService = 0x20
		// XL C's versions are those of z/OS; clang's start at 13.
		u.byClang = u.Member == MemberC && s.Name(stamp+14, 2) >= "10"
		if s.Field(ppa2, 0x14, 1)&hasService != 0 {
			u.Service = s.CountedName(stamp + 20)
		}
	}
	u.Name = c.unitName(u.Member, s.Relative(ppa2, ppa2, 8))
	return u
}

func (c *Code) unitName(member Member, ppa4 uint64) string {
	s := c.storage
	switch {
	case member == memberCOBOL && s.Field(ppa4, 0x28, 2) >= 0x2a:
		return s.CountedName(ppa4 + s.Field(ppa4, 0x28, 2))
	case member == MemberC && s.Field(ppa4, 0, 1) == 0xc0 && s.Field(ppa4, 6, 2) == 0x0238:
		return s.CountedName(ppa4 + 0x3c + s.Field(ppa4, 0x38, 4)) // past the path of the .dbg file
	}
	return ""
}
