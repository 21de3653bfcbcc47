package arch

import "math/bits"

// 32-bit Arm has a second instruction set, Thumb, and an address does not say which set its code is in. A code pointer
// does, as a return address does: it is the address, plus one if the code is Thumb. On other CPUs it is just the address.

// Mode is what, besides its bytes, decides how an instruction runs. It is zero except on 32-bit Arm.
type Mode struct {
	InThumb bool
	// IfThen is the state of the IT block that a Thumb instruction lies in, or zero outside one.
	IfThen uint8
	// Flags are known only in a frame that was stopped.
	Flags Flags
}

// modeFromStatus reads Arm's status register.
func modeFromStatus(status uint64) Mode {
	const thumbBit = 1 << 5
	return Mode{InThumb: status&thumbBit != 0, IfThen: uint8(status>>8&0xfc | status>>25&3), Flags: Flags(status >> 28 & 15)}
}

// Flags are the four that a condition tests: negative, zero, carry and overflow, from the highest bit on.
type Flags uint8

// Condition says when an instruction runs. It has a bit for each value of the Flags with which it does not.
type Condition uint16

// Always is the Condition of an ordinary instruction.
const Always Condition = 0

// Holds reports whether an instruction runs with these flags.
func (c Condition) Holds(flags Flags) bool { return c>>flags&1 == 0 }

// Examples returns some flags with which the condition holds, and some with which it fails. For Always they are the same.
func (c Condition) Examples() (holding, failing Flags) {
	if c == Always {
		return 0, 0
	}
	return Flags(bits.TrailingZeros16(uint16(^c))), Flags(bits.TrailingZeros16(uint16(c)))
}

// CodePointer returns the one for the code at addr.
func CodePointer(addr uint64, inThumb bool) uint64 {
	if inThumb {
		return addr | 1
	}
	return addr
}

// HasThumb reports whether the CPU has a second instruction set.
func (a *Arch) HasThumb() bool { return a.DescribeThumb != nil }

// IsThumb reports whether a code pointer is to Thumb code.
func (a *Arch) IsThumb(pointer uint64) bool { return pointer&1 != 0 && a.HasThumb() }

// CodeAddress returns the address in a code pointer.
func (a *Arch) CodeAddress(pointer uint64) uint64 {
	if a.IsThumb(pointer) {
		return pointer - 1
	}
	return pointer
}

// CodeAlignAt is CodeAlign for the instruction set of a code pointer.
func (a *Arch) CodeAlignAt(pointer uint64) uint64 {
	const alignOfA32 = 4
	if a.HasThumb() && !a.IsThumb(pointer) {
		return alignOfA32
	}
	return a.CodeAlign
}

// CanBeInstruction reports whether a code pointer is aligned as its instruction set asks.
func (a *Arch) CanBeInstruction(pointer uint64) bool {
	lowBits := a.CodeAlignAt(pointer) - 1 // a division would slow every step of a walk
	return a.CodeAddress(pointer)&lowBits == 0
}

// DecodeAt decodes the instruction at a code pointer. code returns the bytes from an address on.
func (a *Arch) DecodeAt(pointer uint64, code func(addr uint64) []byte) (Inst, bool) {
	return a.Decode(code(a.CodeAddress(pointer)), pointer)
}

// Part is one of several instructions that make up an Inst.
type Part struct {
	Len       uint64
	Condition Condition
	Effects   []Effect
	Clobbers  RegSet
}

// Literal is data among the code, such as a constant that is too large for an instruction.
type Literal struct{ Start, Size uint64 }

// Pools notes where the Literals of a function's instructions lie, by the word.
type Pools map[uint64]bool

const poolWord = 4

// Add notes those of an instruction.
func (p Pools) Add(inst *Inst) {
	for _, literal := range inst.Literals {
		for word := literal.Start &^ (poolWord - 1); word < literal.Start+literal.Size; word += poolWord {
			p[word] = true
		}
	}
}

// Contains reports whether addr lies in one.
func (p Pools) Contains(addr uint64) bool { return p[addr&^(poolWord-1)] }

// TargetPointer returns the code pointer that a direct transfer goes to.
func (i *Inst) TargetPointer() uint64 { return CodePointer(i.Target, i.ToThumb) }
