package debuginfo

import (
	"debug/dwarf"
	"slices"
)

// When gcc folds a static function into another and then clones that one, all that is left of the
// first is an entry with no code. It has no symbol, and its call sites name the clone.

// isVanished reports whether entries of this shape are such: static functions that were neither emitted nor inlined.
func (a *abbrev) isVanished() bool {
	if a.tag != dwarf.TagSubprogram || a.hasCode {
		return false
	}
	isNamed := false
	for _, f := range a.fields {
		switch f.attr {
		case dwarf.AttrDeclaration, dwarf.AttrInline, dwarf.AttrExternal, dwarf.AttrArtificial:
			return false
		case dwarf.AttrName:
			isNamed = true
		}
	}
	return isNamed
}

// vanishedLike returns the names of the unit's vanished functions that have the types of the clone at pos, and as many variables.
func (u *unit) vanishedLike(pos uint64) (names []string) {
	const maxCompared = 256
	original := u.node(pos).own(dwarf.AttrAbstractOrigin).target()
	if !original.Exists() || original.unit != u {
		return nil
	}
	for _, other := range u.vanished[:min(len(u.vanished), maxCompared)] {
		if other != original.pos && haveSameOutline(u.node(other), original, 0) {
			names = append(names, u.identify(other).Name)
		}
	}
	return names
}

// haveSameOutline reports whether two entries, and those under them, are of the same kinds and types.
func haveSameOutline(a, b Node, depth int) bool {
	ourType, theirType := a.typeAtHand(), b.typeAtHand()
	hasSameType := ourType.is(theirType) || !ourType.Exists() && !theirType.Exists()
	if a.Tag() != b.Tag() || !hasSameType || depth == maxBlockDepth {
		return false
	}
	isSame := func(ours, theirs Node) bool { return haveSameOutline(ours, theirs, depth+1) }
	return slices.EqualFunc(slices.Collect(a.Children), slices.Collect(b.Children), isSame)
}
