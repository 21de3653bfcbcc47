package debuginfo

import (
	"debug/dwarf"
	"slices"
)

func (n Node) callSites(depth int) (sites []Node) {
	for child := range n.Children {
		switch child.Tag() {
		case dwarf.TagCallSite, tagGNUCallSite:
			sites = append(sites, child)
		case dwarf.TagLexDwarfBlock, dwarf.TagInlinedSubroutine:
			if depth < maxBlockDepth {
				sites = append(sites, child.callSites(depth+1)...)
			}
		}
	}
	return sites
}

// MakesTailCalls reports whether a function does, and so may have been entered again with no trace of it.
func (n Node) MakesTailCalls() bool {
	return slices.ContainsFunc(n.callSites(0), func(site Node) bool {
		return site.own(dwarf.AttrCallTailCall).present() || site.own(attrGNUTailCall).present()
	})
}

// Passed returns the expression for what the function's call that returns to one of pcs passed in a location, or nil.
func (n Node) Passed(pcs []uint64, location []byte) []byte {
	for _, site := range n.callSites(0) {
		returnsThere := func(attr dwarf.Attr) bool { return slices.Contains(pcs, n.unit.address(site.own(attr).value)) }
		if !returnsThere(dwarf.AttrCallReturnPC) && !returnsThere(dwarf.AttrLowpc) {
			continue
		}
		for parameter := range site.Children {
			if slices.Equal(parameter.own(dwarf.AttrLocation).block, location) {
				return slices.Concat(parameter.own(dwarf.AttrCallValue).block, parameter.own(attrGNUCallSiteValue).block)
			}
		}
	}
	return nil
}
