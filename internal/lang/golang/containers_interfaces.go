package golang

import (
	"cmp"
	"debug/dwarf"
	"errors"
	"fmt"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"

	"corestack/internal/format/debuginfo"
	"corestack/internal/module"
	"corestack/internal/symbolize/types"
	"corestack/internal/symbolize/values"
)

// An interface points at the runtime's record of its value's type. DWARF says which of its types each record stands for.

// dynamicTypes are those of one module.
type dynamicTypes struct {
	// start is the address of the module's first record.
	start uint64
	// byOffset has the entries by their records' distance from that.
	byOffset   map[uint64]debuginfo.Node
	stringType debuginfo.Node
}

// interfaceContents shows the value under the name of its dynamic type.
func (c *containers) interfaceContents(v values.Value) (values.Contents, error) {
	pointer := v.Member("_type")
	if v.Has("tab") {
		if table, err := v.Member("tab").Uint(); err != nil || table == 0 {
			return nilWord, err
		}
		pointer = eitherMember(v.Member("tab").Target(), "Type", "_type")
	}
	if addr, err := pointer.Uint(); err != nil || addr == 0 {
		return nilWord, err
	}
	record := pointer.Target()
	name, t, err := c.dynamicType(record, v.Type)
	if err != nil {
		return nil, err
	}
	isDirect, err := isStoredDirectly(record)
	held := v.Member("data").TargetAs(t)
	if isDirect {
		held = v.Member("data").As(t)
	}
	return values.Held{Label: name, Value: held}, err
}

// eitherMember is for one that was renamed as its record moved to internal/abi.
func eitherMember(record values.Value, name, oldName string) values.Value {
	if record.Has(oldName) {
		return record.Member(oldName)
	}
	return record.Member(name)
}

func flagsOf(record values.Value) (uint64, error) {
	return eitherMember(record, "TFlag", "tflag").Uint()
}

func storedKind(record values.Value) (uint64, error) {
	return eitherMember(record, "Kind_", "kind").Uint()
}

// isStoredDirectly reports whether an interface holds a value of this type in place of the pointer to it.
// The same bit says so in the kind up to Go 1.25, and in the flags since.
func isStoredDirectly(record values.Value) (bool, error) {
	const directBit = 1 << 5
	kind, kindErr := storedKind(record)
	flags, flagsErr := flagsOf(record)
	return (kind|flags)&directBit != 0, cmp.Or(kindErr, flagsErr)
}

// numberKinds are C's names for the kinds from Bool, which is 1, up to Float64.
var numberKinds = []string{
	1: "bool", "long", "int8_t", "int16_t", "int32_t", "int64_t",
	"unsigned long", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "uintptr_t", "float", "double",
}

// dynamicType is given the interface's own type.
func (c *containers) dynamicType(record values.Value, static *types.Type) (name string, t *types.Type, err error) {
	addr, _ := record.Address()
	known := c.typesOf(c.Modules.At(addr), static.Entry.Root())
	kind, err := storedKind(record)
	if err != nil || known == nil {
		return "", nil, cmp.Or(err, errors.New("its type is not one of a program's or a library's"))
	}
	if entry := known.byOffset[addr-known.start]; entry.Exists() {
		return entry.Name(), static.Sibling(entry), nil
	}
	// DWARF has only the types that some variable has. A simple one needs no more than its kind.
	name = c.nameOf(record, known.start)
	kind &= kindMask
	switch {
	case name == "":
		return "", nil, fmt.Errorf("its type, at %#x, is not known", addr)
	case kind == kindString && known.stringType.Exists():
		return name, static.Sibling(known.stringType), nil
	case kind != 0 && kind < uint64(len(numberKinds)):
		return name, record.Builtin(numberKinds[kind]), nil
	}
	return "", nil, fmt.Errorf("the debug information does not describe its type, %s", name)
}

// nameOf returns nothing if the record leads to no name. One has a byte of flags, and then its length as a varint.
func (c *containers) nameOf(record values.Value, start uint64) string {
	const lengthAt, textAt, longestShort, extraStarFlag = 1, 2, 0x7f, 1 << 1
	offset, err := eitherMember(record, "Str", "str").Uint()
	length := c.Text(start+offset+lengthAt, 1)
	if err != nil || length == "" || length[0] == 0 || length[0] > longestShort {
		return ""
	}
	name := c.Text(start+offset+textAt, uint64(length[0]))
	// A type shares the name of the pointer to it.
	if flags, _ := flagsOf(record); flags&extraStarFlag != 0 && name != "" {
		return name[1:]
	}
	return name
}

// typesOf is given the unit into which the linker has put all types. It returns nil for a module that is not Go's.
func (c *containers) typesOf(m *module.Module, unit debuginfo.Node) *dynamicTypes {
	if known, isRead := c.dynamicTypes[m]; isRead || m == nil {
		return known
	}
	c.dynamicTypes[m] = nil
	start, isGo := m.Variable("runtime.types")
	if !isGo || !unit.IsIn(m.DWARF()) {
		return nil
	}
	known := &dynamicTypes{start: start, byOffset: map[uint64]debuginfo.Node{}}
	// Older linkers state a record's address in the file, and newer ones its offset. Only an offset can be below the first record.
	origin := start - m.Bias()
	stated := map[uint64]debuginfo.Node{}
	for entry := range unit.Children {
		if place, _ := entry.Address(godwarf.AttrGoRuntimeType); place != 0 {
			stated[place] = entry
			if place < origin {
				origin = 0
			}
		}
		if entry.Tag() == dwarf.TagStructType && entry.Name() == "string" {
			known.stringType = entry
		}
	}
	for place, entry := range stated {
		known.byOffset[place-origin] = entry
	}
	c.dynamicTypes[m] = known
	return known
}
