package le

import "strings"

// The SAVE macro puts a routine's name behind the branch at its entry point. These offsets count from there.
const (
	plainNameLength = 0x04
	plainName       = 0x05
)

// decodePlain decodes an entry point that has only a name. It returns nil if there is none.
func (c *Code) decodePlain(entry uint64) *Routine {
	name := c.nameBehindBranch(entry)
	if name == "" {
		return nil
	}
	return &Routine{Entry: entry, Linkage: Plain, Name: name}
}

func (c *Code) nameBehindBranch(entry uint64) string {
	s := c.storage
	branch := c.entryBranch(entry)
	lengthOrOffset := s.Field(entry, plainNameLength, 1)
	if branch == 0 {
		return ""
	}
	// C/370 has a PPA1's signature in place of the name, and the name's offset in place of its length.
	if s.Field(entry, plainName, 1) == ppa1Signature {
		return s.CountedName(entry + lengthOrOffset)
	}
	if plainName+lengthOrOffset > branch {
		return "" // the branch would land inside the name
	}
	text := s.Name(entry+plainName, lengthOrOffset)
	name, _, _ := strings.Cut(text, " ") // a date often follows
	return name
}

// isSurelyPlain is a stricter test than decodePlain, for a routine that a search found and nothing is
// known to call. The branch at its entry point must go just past its name.
func (c *Code) isSurelyPlain(r *Routine) bool {
	const maxPadding = 3
	if r.Linkage != Plain || len(r.Name) <= 1 {
		return false
	}
	branch := c.entryBranch(r.Entry)
	nameEnd := plainName + c.storage.Field(r.Entry, plainNameLength, 1)
	return branch >= nameEnd && branch-nameEnd <= maxPadding
}
