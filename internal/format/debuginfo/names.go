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

// identify returns what says which function an entry stands for.
func (u *unit) identify(pos uint64) Call {
	d := u.declaration(pos)
	if d.unit == nil {
		return Call{}
	}
	return Call{
		Name: d.qualifiedName(), LinkageName: d.linkageName, Language: d.unit.language(),
		Declaration: EntryID{splitUnit: d.unit.splitID(), offset: d.unit.offset + d.pos},
	}
}

// IsOtherThan reports whether the entry is known to be another function than a call's.
func (n Node) IsOtherThan(call Call) bool {
	own := n.unit.identify(n.pos)
	isCopy := own.LinkageName != "" && own.LinkageName == call.LinkageName
	return call.Declaration != EntryID{} && call.Declaration != own.Declaration && !isCopy
}

// qualifiedName returns the source name. gcc records no mangled name for a C++
// function with internal linkage, so that one is qualified from the scopes around its declaration.
func (d declaration) qualifiedName() string {
	if d.name == "" || d.linkageName != "" || !d.unit.hasScopedNames() {
		return d.name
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
	return strings.Join(parts, "::")
}

func placeholder(tag dwarf.Tag) string {
	if tag == dwarf.TagNamespace {
		return "(anonymous namespace)"
	}
	return "{unnamed type}" // most often a lambda's
}

func (u *unit) hasScopedNames() bool {
	language := u.language()
	return language == Unstated || language == Rust || language == CXX
}

func (u *unit) isCOrCXX() bool {
	language := u.language()
	return language == Unstated || language == C || language == CXX
}
