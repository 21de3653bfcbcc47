package debuginfo

import (
	"cmp"
	"debug/dwarf"

	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// Node is an entry, read as it is asked about. The zero Node is an absent one, which has nothing.
type Node struct {
	unit  *unit
	shape *abbrev
	// pos is where the entry starts in its unit, and valuesAt where its values do.
	pos, valuesAt uint64
}

func (u *unit) node(pos uint64) Node {
	if u == nil {
		return Node{}
	}
	c := u.cursorAt(pos)
	if shape := u.abbrevs.find(c.ULEB()); shape != nil {
		return Node{unit: u, shape: shape, pos: pos, valuesAt: c.Pos()}
	}
	return Node{}
}

// Exists is false for the zero Node.
func (n Node) Exists() bool { return n.unit != nil }

// Tag is zero for the zero Node.
func (n Node) Tag() dwarf.Tag {
	if !n.Exists() {
		return 0
	}
	return n.shape.tag
}

// attribute is a value with the unit that it is to be read in.
type attribute struct {
	value
	unit *unit
	// block is set for the forms that hold bytes.
	block []byte
}

// own returns an attribute of the entry itself.
func (n Node) own(attr dwarf.Attr) attribute {
	if !n.Exists() {
		return attribute{}
	}
	c := n.unit.cursorAt(n.valuesAt)
	for _, f := range n.shape.fields {
		if f.attr != attr && f.size != variableSize {
			c.Skip(uint64(f.size))
			continue
		}
		stored := c
		v := f.form.read(&c, n.unit.sizes)
		if f.attr != attr || c.Err() != nil {
			continue
		}
		if f.form == formImplicitConst {
			v.number = uint64(f.implicit)
		}
		return attribute{value: v, unit: n.unit, block: f.form.block(&stored)}
	}
	return attribute{}
}

func (f form) block(c *memory.Cursor) []byte {
	switch f {
	case formBlock, formExprloc:
		return c.Bytes(c.ULEB())
	case formBlock1:
		return c.Bytes(c.Uint(1))
	case formBlock2:
		return c.Bytes(c.Uint(2))
	case formBlock4:
		return c.Bytes(c.Uint(4))
	case formData16:
		return c.Bytes(16)
	}
	return nil
}

// Origin is the entry that this one is an instance or the definition of.
func (n Node) Origin() Node {
	if origin := n.own(dwarf.AttrAbstractOrigin); origin.present() {
		return origin.target()
	}
	return n.own(dwarf.AttrSpecification).target()
}

// inherited is own, or else the origin's.
func (n Node) inherited(attr dwarf.Attr) attribute {
	for hops := 0; n.Exists() && hops < maxOriginHops; hops++ {
		if found := n.own(attr); found.present() {
			return found
		}
		n = n.Origin()
	}
	return attribute{}
}

func (a attribute) target() Node {
	if !a.present() {
		return Node{}
	}
	u, pos := a.unit.follow(a.value)
	return u.node(pos)
}

func (a attribute) isConstant() bool {
	switch a.form {
	case formData1, formData2, formData4, formData8, formSdata, formUdata, formImplicitConst:
		return true
	}
	return false
}

// Has reports whether the entry or its origin has an attribute.
func (n Node) Has(attr dwarf.Attr) bool { return n.inherited(attr).present() }

// Flag reports whether a flag is set.
func (n Node) Flag(attr dwarf.Attr) bool { return n.inherited(attr).isSet() }

// Name is the unqualified source name.
func (n Node) Name() string {
	if name := n.inherited(dwarf.AttrName); name.present() {
		return name.unit.text(name.value)
	}
	return ""
}

// Type is absent for void.
func (n Node) Type() Node { return n.Reference(dwarf.AttrType) }

// Reference returns the entry that an attribute points at. Where that stands in for a type in a type unit, it returns the type.
func (n Node) Reference(attr dwarf.Attr) Node { return n.inherited(attr).target().resolveSignature() }

// resolveSignature returns the type in a type unit that the entry stands in for, or else the entry itself.
func (n Node) resolveSignature() Node { return cmp.Or(n.own(dwarf.AttrSignature).target(), n) }

// IsDeclaration reports whether the entry says that it is defined elsewhere. That is not inherited.
func (n Node) IsDeclaration() bool { return n.own(dwarf.AttrDeclaration).isSet() }

// Producer returns the compiler of the entry's unit, with its flags if it records them.
func (n Node) Producer() string {
	if !n.Exists() {
		return ""
	}
	return n.unit.text(n.Root().own(dwarf.AttrProducer).value)
}

// IsIn reports whether the entry is part of a file's DWARF.
func (n Node) IsIn(file *object.File) bool { return n.Exists() && n.unit.program().file == file }

// Root returns the entry that stands for the whole unit.
func (n Node) Root() Node {
	if !n.Exists() {
		return Node{}
	}
	return n.unit.rootNode()
}

// Number returns an attribute that is a constant.
func (n Node) Number(attr dwarf.Attr) (uint64, bool) {
	if a := n.inherited(attr); a.isConstant() {
		return a.number, true
	}
	return 0, false
}

// Address returns an attribute that is an address.
func (n Node) Address(attr dwarf.Attr) (uint64, bool) {
	if a := n.own(attr); a.form == formAddr || a.form.isAddressIndex() {
		return a.unit.address(a.value), true
	}
	return 0, false
}

// Block returns an attribute that is bytes or an expression, or nil.
func (n Node) Block(attr dwarf.Attr) []byte { return n.inherited(attr).block }

// AddressAt returns an element of the unit's table of addresses.
func (n Node) AddressAt(index uint64) uint64 { return n.unit.addressAt(index) }

// Children yields the entries directly under this one. It stops quietly at damage.
func (n Node) Children(yield func(Node) bool) {
	if !n.Exists() || !n.shape.hasChildren {
		return
	}
	u, c := n.unit, n.unit.cursorAt(n.valuesAt)
	n.shape.skip(&c, u.sizes)
	for depth := 0; depth >= 0 && c.Err() == nil; {
		pos := c.Pos()
		shape := u.abbrevs.find(c.ULEB())
		if shape == nil {
			depth--
			continue
		}
		if depth == 0 && !yield(Node{unit: u, shape: shape, pos: pos, valuesAt: c.Pos()}) {
			return
		}
		shape.skip(&c, u.sizes)
		if shape.hasChildren {
			depth++
		}
	}
}

func (n Node) ranges() ranges {
	c := n.unit.cursorAt(n.valuesAt)
	return n.unit.rangesOf(new(n.shape.read(&c, n.unit.sizes)))
}
