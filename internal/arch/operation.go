package arch

import "corestack/internal/memory"

// Operation is an instruction as a report shows it.
type Operation struct {
	Spelling
	// Operands are those in memory, implied ones too.
	Operands []Operand
	// Raises is the signal that a kernel makes of it, if it exists to trap or does so on some condition. Optional.
	Raises Signal
	// ReadsDescriptor says that its operand is the descriptor of a function that is about to be called.
	ReadsDescriptor bool
}

// Access is what an instruction does to an operand, as reports spell it. One that does both writes.
type Access string

// The values of Access. It is empty if that is not known.
const (
	Read    Access = "read"
	Write   Access = "write"
	Execute Access = "execute"
)

// Operand is the memory at Base + Index<<Shift + Offset. NoReg counts as zero.
type Operand struct {
	Access      Access
	Base, Index Reg
	Offset      int64
	Shift       uint8
	// IndexBits is how many of the index's bits count, if not all.
	IndexBits     int
	IndexUnsigned bool
	// Size is how many bytes it has. It is zero where that is not worked out, and is then at most MaxPlainOperand.
	Size uint64
	// Align is what the address must be a multiple of, or the instruction faults. It is zero if any will do, or if that is not known.
	Align uint64
}

// MaxPlainOperand is the size of the widest vector register.
const MaxPlainOperand = 64

// Uses appends an operand with no index.
func (o *Operation) Uses(access Access, base Reg, offset int64) {
	o.Operands = append(o.Operands, Operand{Access: access, Base: base, Index: NoReg, Offset: offset})
}

// UsesBlock is Uses for an operand of a known size.
func (o *Operation) UsesBlock(access Access, base Reg, offset int64, size uint64) {
	o.Operands = append(o.Operands, Operand{Access: access, Base: base, Index: NoReg, Offset: offset, Size: size})
}

// Needs gives each operand an alignment.
func (o *Operation) Needs(align uint64) {
	for i := range o.Operands {
		o.Operands[i].Align = align
	}
}

// Address returns where the operand lies, if the registers that it needs are known.
func (o Operand) Address(regs *Regs) (uint64, bool) {
	if needed := SetOf(o.Base, o.Index); regs.Known&needed != needed {
		return 0, false
	}
	base, _ := regs.Get(o.Base)
	index, _ := regs.Get(o.Index)
	if o.IndexUnsigned {
		index &= 1<<o.IndexBits - 1
	} else if o.IndexBits != 0 {
		index = uint64(memory.SignExtend(index, o.IndexBits))
	}
	return base + index<<o.Shift + uint64(o.Offset), true
}

// WriteIf returns Write or Read.
func WriteIf(writes bool) Access {
	if writes {
		return Write
	}
	return Read
}
