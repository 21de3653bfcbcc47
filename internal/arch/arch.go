// Package arch describes a CPU and its ABI as data and a few functions. Each
// family fills in an Arch in its own subpackage, and no other package switches
// on the machine. docs/architecture.md lists the steps for adding one.
package arch

import (
	"debug/elf"
	"slices"

	"corestack/internal/memory"
)

// Name is a CPU as reports spell it.
type Name string

// Arch is one CPU at one word size.
type Arch struct {
	Name Name
	memory.Layout
	Machines []elf.Machine
	// AddressMask clears the bits of a pc or return address that hold a mode.
	AddressMask uint64
	// SignsReturns says that a return address may carry a signature in the bits above every address.
	SignsReturns bool
	// MayHaveDescriptors says that a pointer to a function may lead to a record that holds the address of its code. Each file says whether its do.
	MayHaveDescriptors bool

	SP Reg
	// FP is the register that the frame chain starts from, if it is not SP.
	FP Reg
	// LooseFramePointers are the registers that may serve as a frame pointer, and then point anywhere in the frame.
	LooseFramePointers RegSet
	// Link is where a call leaves its return address; NoReg if it pushes it.
	Link Reg
	// ResolverLink holds the register in which the stubs of lazy binding leave the return address, if they overwrite Link.
	ResolverLink RegSet
	// PrologueRenamesLink says that building a frame gives Link another name, as SPARC's save turns
	// o7 into i7. Link then holds no return address, even in a function that has made no call.
	PrologueRenamesLink bool
	// Preserved are the registers, SP aside, that a callee must give back unchanged.
	Preserved RegSet
	// Arguments are the registers of a call's first four integer arguments. Without any, they lie at the stack pointer.
	Arguments []Reg
	// PreservedByHardware says that the CPU gives each frame its own set of
	// the Preserved, so that a callee cannot overwrite its caller's.
	PreservedByHardware bool
	// PreservedFloats are the floating-point registers that a callee saves. Only those that can hold a
	// general register are among the Preserved too; of the others, only the saves are noted.
	PreservedFloats RegSet
	// Window describes register windows, which CFI opcode 0x2d refers to. Nil without them.
	Window *Window
	// Vectors is nil unless the size of a frame can depend on that of the vector registers.
	Vectors *ScalableVectors

	// StackBias is added to an odd stack or frame pointer to get an address.
	StackBias int64
	// CFAOffset is the DWARF CFA minus the caller's stack pointer.
	CFAOffset int64
	// StackAlign and CodeAlign divide every stack pointer and instruction address. Both are powers of two.
	StackAlign, CodeAlign uint64
	// MaxMemberAlign is the most that C aligns an integer in a struct; zero if each is aligned to its size.
	MaxMemberAlign uint64
	// RedZone is how far below the stack pointer a function may keep data.
	RedZone uint64
	// CallAlign divides the distance from one CFA to the next; zero if the ABI asks no more than StackAlign.
	CallAlign int64
	// PushesArguments says that even a call's first arguments are pushed, so that no call shows the bare frame.
	PushesArguments bool
	// ResultPopAlign is for an ABI in which a callee pops the address of a struct that it returns. Most compilers
	// keep the distance from one CFA to the next a multiple of it, though the ABI of some systems does not ask that.
	ResultPopAlign int64
	// CallsNeedFrame says that a function always builds a frame before it makes a call,
	// although the call pushes nothing. It matters only where there is a Link.
	CallsNeedFrame bool
	// NoReturnSkipsSaves says that code which never returns may overwrite the Preserved without saving them, and with clang the Link too.
	NoReturnSkipsSaves bool
	// BuildsFrameAtOnce says that one instruction builds a frame and sets FP, and that one takes the
	// frame down as the function returns. FP is then always a frame pointer, and nothing is popped.
	BuildsFrameAtOnce bool
	// CallerHasSaveArea says that a caller reserves the bottom of its frame for its
	// callee to save registers in. A return address can then lie at or above the CFA.
	CallerHasSaveArea bool
	// ReturnSlot is where a function saves its return address, from its caller's stack pointer; zero if that varies.
	ReturnSlot int64
	// SavesSP says that a function saves its caller's stack pointer in the word after that.
	SavesSP bool
	// ReturnOffset is added to a saved return address to get the caller's pc.
	ReturnOffset uint64
	// CallDistances are how far before a caller's pc its call can start, likeliest first.
	CallDistances []uint64
	// HasDelaySlots says that the instruction after a call runs first, so that a caller's pc lies two instructions past the call.
	HasDelaySlots bool
	// StopsAtBranch says that a fault in a delay slot can leave the pc at the branch before it.
	StopsAtBranch bool

	// Chain finds the caller through the record that a fully built frame holds.
	Chain   Step
	Chained Guarantee
	// ChainedByHardware says that the CPU itself links the CallingFrames. Otherwise
	// code can break the ABI's guarantee, and what code analysis finds is preferred.
	ChainedByHardware bool
	// SavedFP is where that record has the caller's frame pointer, from the frame's own.
	SavedFP int64
	// LastFunction is one that the entry point jumps to, with zero as its return address. Optional.
	LastFunction string
	// StaleEpilogueCFI says that a compiler's CFI can describe a frame that is already taken down.
	StaleEpilogueCFI bool
	// Decode turns the instruction at the start of code, which lies at pc, into its effects. The pc is a code pointer.
	// Without FarTransfer there is no code analysis, and it need know only the calls.
	Decode func(code []byte, pc uint64) (Inst, bool)
	// FarTransfer says, much faster than Decode, whether code looks like a Call, or like a Jump that
	// could leave its function, and where to. Otherwise the flow is Next. Both addresses are code pointers.
	FarTransfer func(code []byte, pc uint64) (Flow, uint64)
	// DecodeStub recognizes a PLT stub. Optional.
	DecodeStub StubDecoder
	// NewGOTReader is for a CPU whose calls take their targets from the GOT in an earlier instruction. Optional.
	NewGOTReader func(code memory.Block) GOTReader
	// UnsupportedVariant names what the flags in a file's header ask for, if Decode would misread that file. Optional.
	UnsupportedVariant func(flags uint32) string
	// StubsAmongFunctions says that linkers put the stubs among other code, and not in a section of their own.
	StubsAmongFunctions bool

	// Describe spells the instruction at the start of code, and says which memory it uses. It leaves the text of
	// an unknown one empty, and may give a length even where it refuses the bytes.
	// Optional: other packages call Spell or Operation.
	Describe func(code []byte, pc uint64) (Operation, bool)
	// DescribeThumb is Describe for Arm's second instruction set. ifThen is as in Mode.
	DescribeThumb func(code []byte, pc uint64, ifThen uint8) (Operation, bool)
	// Older is for files whose instructions go by other names. Optional.
	Older OlderSyntax
	// DescribeTarget is for a CPU with an instruction that only runs another. If the one at pc is such, it describes the other. Optional.
	DescribeTarget func(pc uint64, regs *Regs, code func(addr uint64) []byte) (Operation, bool)
	Names          RegisterNames
	// MaxAlign is the largest alignment of a C type.
	MaxAlign   uint64
	LongDouble FloatFormat
	// ChosenLongDouble is for a CPU where a build can choose another. It returns false if the build does not say. Optional.
	ChosenLongDouble func(Build) (FloatFormat, bool)
	// HasSignedChar says what C's plain char is.
	HasSignedChar bool

	Ports map[OS]Port
}

// Runs reports whether a file of this machine and layout can be part of a process of this CPU.
func (a *Arch) Runs(machine elf.Machine, layout memory.Layout) bool {
	return a.Layout == layout && slices.Contains(a.Machines, machine)
}

// CanAnalyze reports whether Decode knows enough for code analysis.
func (a *Arch) CanAnalyze() bool { return a.FarTransfer != nil }

// CanCallWithoutFrame reports whether a function can make a call and leave the stack pointer where its caller had it.
func (a *Arch) CanCallWithoutFrame() bool { return a.Link != NoReg && !a.CallsNeedFrame }

// StackAddress is the address that a stack or frame pointer stands for.
func (a *Arch) StackAddress(pointer uint64) uint64 {
	if pointer&1 != 0 {
		return pointer + uint64(a.StackBias)
	}
	return pointer
}

// CallBefore returns the call that would return to the code pointer pc, if the code has one.
func (a *Arch) CallBefore(pc uint64, code func(addr uint64) []byte) (Inst, bool) {
	for _, distance := range a.CallDistances {
		at := pc - distance
		if inst, ok := a.DecodeAt(at, code); ok && inst.Flow == Call && a.ResumesAt(at, inst) == pc {
			return inst, true
		}
	}
	return Inst{}, false
}

// ResumesAt is the pc that a frame has while the call inst, at address at, is running.
func (a *Arch) ResumesAt(at uint64, inst Inst) uint64 {
	return at + inst.LenWithSlot()
}

// InsideCall returns an address within the call that returns to pc. A delay slot will not do, since it may be another line's.
func (a *Arch) InsideCall(pc uint64) uint64 {
	if a.HasDelaySlots {
		return pc - 2*a.CodeAlign
	}
	return pc - 1
}

// InstructionAtFault returns the address of the one that can have faulted, if a thread was stopped at pc.
// That is pc, unless a branch lies there, which cannot fault, and its delay slot can.
func (a *Arch) InstructionAtFault(pc uint64, code func(addr uint64) []byte) uint64 {
	if !a.StopsAtBranch {
		return pc
	}
	branch, ok := a.Decode(code(pc), pc)
	if !ok || branch.Delay == NoDelay {
		return pc
	}
	slotAt := pc + branch.Len
	slot, isWhole := a.Operation(code(slotAt), slotAt, Mode{})
	if isWhole && (slot.IsData || slot.Raises != "" || len(slot.Operands) > 0) {
		return slotAt
	}
	return pc
}
