package arch

import "sync"

// MaxInstLen is the length of the longest instruction of any CPU, an m68k move.
const MaxInstLen = 22

// Flow is where control goes after an instruction.
type Flow uint8

// The kinds of Flow.
const (
	Next   Flow = iota
	Branch      // to Target, or to the next instruction
	Jump        // to Target
	Call        // to Target if Direct, and then back
	Return
	// JumpIndirect goes through a register or memory: a switch, a tail call, or on s390 a return.
	JumpIndirect
	Halt // a trap that does not resume
)

// Delay says when the following instruction runs before a transfer takes effect.
type Delay uint8

// The kinds of Delay.
const (
	NoDelay Delay = iota
	DelayAlways
	DelayIfTaken
)

// Inst is what one instruction does to a frame. Decoders spell out the
// instructions that build a frame or take it down; for any other it is enough
// to give the length, the flow and the registers that it may overwrite.
type Inst struct {
	Len    uint64
	Flow   Flow
	Delay  Delay
	Direct bool
	Target uint64
	// ToThumb says that the Target, or each of the Cases, is Thumb code.
	ToThumb bool
	// Conditional says that a transfer other than a Branch may not happen, and control then goes on to the next instruction.
	Conditional bool
	// Pops is how many bytes of arguments a Return takes off the stack, as i386 does with the address of a struct result.
	Pops int64
	// Via holds the register that an indirect transfer takes its target from, and Slot
	// the fixed address that it loads it from, if it is that simple.
	Via  RegSet
	Slot uint64
	// OtherLink holds the register that a Call leaves its return address in, or that a Return
	// takes it from, if that is not the CPU's Link. Such a callee keeps no calling convention.
	OtherLink RegSet
	// Cases are the targets in a switch table of TableSize bytes that follows the instruction.
	Cases     []uint64
	TableSize uint64
	// Literals are the data among the code that the instruction reads.
	Literals []Literal
	// Padding marks what assemblers fill the gaps between code with.
	Padding bool
	// ComparesSP holds the register that the stack pointer is compared with, as in a loop that probes a large frame.
	ComparesSP RegSet
	// HasConstant says that all the instruction does is to put Constant into a register. No frame needs that, so it is no effect.
	HasConstant bool
	ConstantIn  Reg
	Constant    uint64

	// Effects happen in order; then the Clobbers become unknown.
	Effects  []Effect
	Clobbers RegSet
	// Parts is set where this stands for several instructions, or for one that runs under a condition. They have the effects, and
	// Clobbers is then all that any of them writes. The Flow is that of the last.
	Parts []Part
}

// Op is the kind of an Effect.
type Op uint8

// The kinds of Effect. As a source, NoReg counts as zero, except in a Store,
// where it stands for a value that is not tracked. Loads and stores move one word.
const (
	Add           Op = iota // Dst = Src + Other + Imm
	Sub                     // Dst = Src - Other
	Or                      // Dst = Src | Imm
	Xor                     // Dst = Src ^ Imm
	Load                    // Dst = [Src + Imm]
	Store                   // [Dst + Imm] = Src
	AddLiteral              // Dst += the constant of Size bytes at [Src + Imm]
	AlignSP                 // Dst, which is the stack pointer, &= Imm
	SaveWindow              // the outs become the ins
	RestoreWindow           // the ins become the outs
)

// Effect is one change to a register or a stack slot.
type Effect struct {
	Op              Op
	Dst, Src, Other Reg
	Size            uint8
	Imm             int64
}

// LenWithSlot is the length of the instruction and its delay slot, if it has one.
func (i *Inst) LenWithSlot() uint64 {
	if i.Delay != NoDelay {
		return 2 * i.Len
	}
	return i.Len
}

// FallsThrough reports whether the next instruction can follow, if a call returns.
func (i *Inst) FallsThrough() bool {
	return i.Flow == Next || i.Flow == Branch || i.Flow == Call || i.Conditional
}

// Writes returns the registers that the instruction may set.
func (i *Inst) Writes() RegSet {
	regs := i.Clobbers
	for _, effect := range i.Effects {
		if effect.Op != Store {
			regs |= SetOf(effect.Dst)
		}
	}
	return regs
}

// Do appends an effect with one source register.
func (i *Inst) Do(op Op, dst, src Reg, imm int64) {
	i.Effects = append(i.Effects, Effect{Op: op, Dst: dst, Src: src, Other: NoReg, Imm: imm})
}

// SetConstant notes that the instruction gives dst this value.
func (i *Inst) SetConstant(dst Reg, value uint64) {
	i.HasConstant = dst != NoReg
	i.ConstantIn = dst
	i.Constant = value
}

// Combine appends an Add or Sub of two registers.
func (i *Inst) Combine(op Op, dst, src, other Reg) {
	i.Effects = append(i.Effects, Effect{Op: op, Dst: dst, Src: src, Other: other})
}

// Push appends a push of src, a word of this size, on the stack sp.
func (i *Inst) Push(sp, src Reg, size int64) {
	i.Do(Store, sp, src, -size)
	i.Do(Add, sp, sp, -size)
}

// Pop appends a pop into dst.
func (i *Inst) Pop(sp, dst Reg, size int64) {
	i.Do(Add, sp, sp, size)
	i.Do(Load, dst, sp, -size)
}

// Transfer makes the instruction a direct branch, jump or call.
func (i *Inst) Transfer(flow Flow, target uint64) {
	i.Flow, i.Direct, i.Target = flow, true, target
}

// OneAtATime serialises a decoder of x/arch, several of which write a package variable.
func OneAtATime[T any](decode func([]byte) (T, error)) func([]byte) (T, error) {
	var lock sync.Mutex
	return func(code []byte) (T, error) {
		lock.Lock()
		defer lock.Unlock()
		return decode(code)
	}
}
