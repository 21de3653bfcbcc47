package debuginfo

import (
	"debug/dwarf"

	"corestack/internal/memory"
)

// Attributes that debug/dwarf has no name for.
const (
	attrMIPSLinkageName dwarf.Attr = 0x2007
	attrGNUDwoName      dwarf.Attr = 0x2130
	attrGNUDwoID        dwarf.Attr = 0x2131
	attrGNURangesBase   dwarf.Attr = 0x2132
	attrGNUAddrBase     dwarf.Attr = 0x2133
)

// entry holds those attributes of a debugging information entry that naming a frame needs.
type entry struct {
	name, linkageName     value
	origin                value // the abstract origin, else the specification; of a call site, the function that it calls
	lowPC, highPC, ranges value
	callFile, callLine    value
	// A call site has these. Its lowPC is its return address.
	callPC, tailCall value

	// A unit's root has these.
	lineTable, directory, language, dwoName value
	strOffsetsBase, addrBase, rngListsBase  value
	dwoID, rangesBase, locListsBase         value
}

func (a *abbrev) read(c *memory.Cursor, s sizes) (e entry) {
	for _, f := range a.fields {
		v := f.form.read(c, s)
		if f.form == formImplicitConst {
			v.number = uint64(f.implicit)
		}
		switch f.attr {
		case dwarf.AttrName:
			e.name = v
		case dwarf.AttrLinkageName, attrMIPSLinkageName:
			e.linkageName = v
		case dwarf.AttrAbstractOrigin, dwarf.AttrCallOrigin:
			e.origin = v
		case dwarf.AttrSpecification:
			if !e.origin.present() {
				e.origin = v
			}
		case dwarf.AttrLowpc, dwarf.AttrCallReturnPC:
			e.lowPC = v
		case dwarf.AttrHighpc:
			e.highPC = v
		case dwarf.AttrRanges:
			e.ranges = v
		case dwarf.AttrCallFile:
			e.callFile = v
		case dwarf.AttrCallLine:
			e.callLine = v
		case dwarf.AttrCallPC:
			e.callPC = v
		case dwarf.AttrCallTailCall, attrGNUTailCall:
			e.tailCall = v
		case dwarf.AttrStmtList:
			e.lineTable = v
		case dwarf.AttrCompDir:
			e.directory = v
		case dwarf.AttrLanguage:
			e.language = v
		case dwarf.AttrDwoName, attrGNUDwoName:
			e.dwoName = v
		case attrGNUDwoID:
			e.dwoID = v
		case attrGNURangesBase:
			e.rangesBase = v
		case dwarf.AttrStrOffsetsBase:
			e.strOffsetsBase = v
		case dwarf.AttrAddrBase, attrGNUAddrBase:
			e.addrBase = v
		case dwarf.AttrLoclistsBase:
			e.locListsBase = v
		case dwarf.AttrRnglistsBase:
			e.rngListsBase = v
		}
	}
	return e
}
