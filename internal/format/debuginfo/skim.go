package debuginfo

import (
	"debug/dwarf"
	"fmt"
	"sort"
)

// maxDepth bounds how deep entries may nest.
const maxDepth = 1024

var errTooDeep = fmt.Errorf("entries nest more than %d deep, which is the limit", maxDepth)

// scope is an entry whose name qualifies those inside it.
type scope struct {
	start, end uint64
	parent     int
}

const noScope = -1

func isScope(tag dwarf.Tag) bool {
	return isRecord(tag) || tag == dwarf.TagNamespace || tag == dwarf.TagSubprogram
}

// skim passes over the whole unit once, noting its scopes. It decodes only the
// functions that have code, and only if there is a visit to give them to.
func (u *unit) skim(visit func(pos uint64, function *entry)) {
	u.skimmed, u.scopes, u.vanished = true, nil, nil
	var open []int // for each open entry, the scope that was current before it
	var function entry
	current := noScope
	for c := u.cursorAt(u.rootAt); c.Len() > 0; {
		pos, code := c.Pos(), c.ULEB()
		if code == 0 {
			if len(open) == 0 {
				continue // padding
			}
			outer := open[len(open)-1]
			if outer != current {
				u.scopes[current].end = pos
			}
			current, open = outer, open[:len(open)-1]
			continue
		}
		a := u.abbrevs.find(code)
		if a == nil {
			u.fault(pos, errBadEntry)
			return
		}
		if a.hasVanished {
			u.vanished = append(u.vanished, pos)
		}
		if a.hasCode && a.tag == dwarf.TagSubprogram && visit != nil {
			if function = a.read(&c, u.sizes); c.Err() == nil {
				visit(pos, &function)
			}
		} else {
			a.skip(&c, u.sizes)
		}
		if c.Err() != nil {
			u.fault(pos, errBadEntry)
			return
		}
		if !a.hasChildren {
			continue
		}
		if open = append(open, current); len(open) > maxDepth {
			u.fault(pos, errTooDeep)
			return
		}
		if isScope(a.tag) {
			u.scopes = append(u.scopes, scope{start: pos, end: uint64(len(u.data)), parent: current})
			current = len(u.scopes) - 1
		}
	}
}

// scopeAround returns the position of the innermost scope that holds the entry at pos.
func (u *unit) scopeAround(pos uint64) (uint64, bool) {
	if !u.skimmed {
		u.skim(nil)
	}
	i := sort.Search(len(u.scopes), func(i int) bool { return u.scopes[i].start >= pos }) - 1
	for i != noScope && u.scopes[i].end <= pos {
		i = u.scopes[i].parent
	}
	if i == noScope {
		return 0, false
	}
	return u.scopes[i].start, true
}
