package debuginfo

import "debug/dwarf"

// visitOutline gives visit the entries directly under a unit's root, and those under each entry for which it returns true.
// scopes are the entries that have been entered, outermost first. It never goes back, so damage cannot make it slow.
func (n Node) visitOutline(visit func(entry Node, scopes []Node) (enters bool)) {
	if !n.Exists() || !n.shape.hasChildren {
		return
	}
	u, c := n.unit, n.unit.cursorAt(n.valuesAt)
	n.shape.skip(&c, u.sizes)
	var scopes []Node
	// passed counts the open entries whose children are only being passed over.
	passed := 0
	for c.Err() == nil {
		pos := c.Pos()
		shape := u.abbrevs.find(c.ULEB())
		switch {
		case shape == nil && passed > 0:
			passed--
		case shape == nil && len(scopes) > 0:
			scopes = scopes[:len(scopes)-1]
		case shape == nil:
			return
		default:
			entry := Node{unit: u, shape: shape, pos: pos, valuesAt: c.Pos()}
			enters := false
			if passed == 0 {
				enters = visit(entry, scopes)
			}
			shape.skip(&c, u.sizes)
			if !shape.hasChildren {
				continue
			}
			if enters && len(scopes) < maxQualifiers {
				scopes = append(scopes, entry)
			} else if sibling := entry.sibling(); sibling > c.Pos() {
				c.Seek(sibling)
			} else {
				passed++
			}
		}
	}
}

// sibling returns where the entry after this one's children starts, or zero. gcc states that, as its last attribute.
func (n Node) sibling() uint64 {
	fields := n.shape.fields
	if len(fields) == 0 || fields[len(fields)-1].attr != dwarf.AttrSibling {
		return 0
	}
	if sibling := n.own(dwarf.AttrSibling); sibling.form.isInUnit() {
		return sibling.number
	}
	return 0
}

// pathAmong is Path for an entry that lies in these scopes. It spares the unit a skim where it can.
func (n Node) pathAmong(scopes []Node) (path Path) {
	if n.Origin().Exists() {
		return n.Path()
	}
	for _, scope := range scopes {
		scope = scope.resolveSignature()
		if scope.Origin().Exists() {
			path = scope.Path()
		}
		path = append(path, scope.qualifier())
	}
	return path
}
