package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"slices"
	"strings"
)

const (
	// maxOriginHops ends a cycle of abstract origins; real chains have three links.
	maxOriginHops = 16
	// maxQualifiers bounds the scopes in one name.
	maxQualifiers = 64
)

// declaration is the entry where a name is given, after following origins.
type declaration struct {
	unit              *unit
	pos               uint64
	tag               dwarf.Tag
	name, linkageName string
}

func (u *unit) declaration(pos uint64) declaration {
	var found declaration
	for range maxOriginHops {
		e, tag, ok := u.entryAt(pos)
		if !ok {
			return found
		}
		found = declaration{
			unit: u, pos: pos, tag: tag,
			name:        cmp.Or(found.name, u.text(e.name)),
			linkageName: cmp.Or(found.linkageName, u.text(e.linkageName)),
		}
		if u, pos = u.follow(e.origin); u == nil {
			return found
		}
	}
	u.fault(pos, errors.New("abstract origins form a cycle"))
	return found
}

// names returns a function's source name and its mangled one. gcc records no
// mangled name for a C++ function with internal linkage, so that one is
// qualified from the scopes around its declaration.
func (u *unit) names(pos uint64) (name, linkageName string) {
	d := u.declaration(pos)
	if d.name == "" || d.linkageName != "" || !d.unit.hasScopedNames() {
		return d.name, d.linkageName
	}
	parts := []string{d.name}
	for d.unit != nil && len(parts) < maxQualifiers {
		outer, ok := d.unit.scopeAround(d.pos)
		if !ok {
			break
		}
		d = d.unit.declaration(outer)
		parts = append(parts, cmp.Or(d.name, placeholder(d.tag)))
	}
	slices.Reverse(parts)
	return strings.Join(parts, "::"), ""
}

func placeholder(tag dwarf.Tag) string {
	if tag == dwarf.TagNamespace {
		return "(anonymous namespace)"
	}
	return "{unnamed type}" // most often a lambda's
}

// The values of DW_AT_language that matter here. The shared units that dwz makes state none.
const (
	noLanguage   = 0
	languageRust = 0x1c
)

var (
	versionsOfC   = []uint64{0x01, 0x02, 0x0c, 0x1d, 0x2c, 0x3e}
	versionsOfCXX = []uint64{0x04, 0x19, 0x1a, 0x21, 0x2a, 0x2b, 0x3a}
)

func (u *unit) hasScopedNames() bool {
	language := u.root.language.number
	return language == noLanguage || language == languageRust || slices.Contains(versionsOfCXX, language)
}

func (u *unit) isCOrCXX() bool {
	language := u.root.language.number
	return language == noLanguage || slices.Contains(versionsOfC, language) || slices.Contains(versionsOfCXX, language)
}
