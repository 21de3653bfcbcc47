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

// hasScopedNames is true for C++ and Rust, and for dwz's shared units, which state no language.
func (u *unit) hasScopedNames() bool {
	const none, cxx, cxx03, cxx11, rust, cxx14, cxx17, cxx20, cxx23 = 0, 0x04, 0x19, 0x1a, 0x1c, 0x21, 0x2a, 0x2b, 0x3a
	switch u.root.language.number {
	case none, cxx, cxx03, cxx11, rust, cxx14, cxx17, cxx20, cxx23:
		return true
	}
	return false
}
