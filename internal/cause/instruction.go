package cause

import (
	"encoding/hex"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/report"
)

const (
	pageSize = 4096
	// longestOperand is how far past an operand's start it can fault, as s390's MVC does.
	longestOperand = 256
	// largestObject bounds an offset from null. Beyond it, a base of zero is more likely an offset, with the pointer in the other register.
	largestObject = 16 << 20
)

// Instruction is one that was stopped, with the registers that it was to run with.
type Instruction struct {
	arch.Operation
	// Shown is nil if the instruction cannot be read.
	Shown *report.Instruction
	// AddressMask leaves the address in a sum of registers.
	AddressMask uint64

	cpu  *arch.Arch
	regs *arch.Regs
}

// NewInstruction decodes code, which lies at addr.
func NewInstruction(cpu *arch.Arch, context *arch.Context, addr uint64, code []byte) *Instruction {
	// Unlike a pc, the address of data can be odd.
	in := &Instruction{cpu: cpu, regs: &context.Regs, AddressMask: cpu.AddressMask | 1}
	operation, isWhole := cpu.Operation(code, addr, context.Mode)
	if isWhole {
		in.Operation = operation
		in.Shown = show(operation.Spelling, addr, code)
	}
	return in
}

func show(spelling arch.Spelling, addr uint64, code []byte) *report.Instruction {
	return &report.Instruction{Address: report.Address(addr), Bytes: hex.EncodeToString(code[:spelling.Len]), Text: spelling.Text}
}

// mayTrap reports whether the instruction can be what raised an arithmetic signal or a trap.
func (in *Instruction) mayTrap() bool { return in.Raises != "" || strings.Contains(in.Text, "div") }

// Access is an operand in memory, and where it lies.
type Access struct {
	arch.Operand
	At uint64
}

// Accesses returns the operands whose addresses the registers give.
func (in *Instruction) Accesses() (accesses []Access) {
	for _, operand := range in.Operands {
		if addr, ok := operand.Address(in.regs); ok {
			accesses = append(accesses, Access{Operand: operand, At: addr & in.AddressMask})
		}
	}
	return accesses
}

// AccessOf returns the operand that a fault's address, or its page, lies in.
func (in *Instruction) AccessOf(addr uint64, isPage bool) (best Access, found bool) {
	var span uint64
	if isPage {
		span = pageSize - 1
	}
	for _, access := range in.Accesses() {
		startsThere := access.At-addr <= span
		runsIntoIt := addr-access.At < longestOperand
		if !startsThere && !runsIntoIt {
			continue
		}
		isCloser := access.At == addr && best.At != addr
		// Of two at one address, the read is made first.
		isEarlier := access.At == best.At && access.Access == arch.Read
		if !found || isCloser || isEarlier {
			best = access
			found = true
		}
	}
	return best, found
}

// Blame notes in Shown that an access is at fault, and reports whether its pointer is null.
func (in *Instruction) Blame(access Access) (isNull bool) {
	in.Shown.Access = access.Access
	isInPageZero := access.At < pageSize
	pointer := in.pointerOf(access)
	if pointer == arch.NoReg {
		return isInPageZero
	}
	in.showRegister(pointer)
	countsFromZero := in.regs.Value[pointer]&in.AddressMask == 0 && access.Base != arch.NoReg
	distance := min(access.At, -access.At&in.AddressMask)
	return isInPageZero || countsFromZero && distance < largestObject
}

// pointerOf returns the register that an access counts from. Where two are simply added, either may be the pointer.
func (in *Instruction) pointerOf(access Access) arch.Reg {
	if access.Base == arch.NoReg {
		return access.Index
	}
	if access.Index == arch.NoReg || access.Shift != 0 {
		return access.Base
	}
	onlyIndexIsZero := in.regs.Value[access.Base] != 0 && in.regs.Value[access.Index] == 0
	if onlyIndexIsZero && access.At < largestObject {
		return access.Index
	}
	return access.Base
}

func (in *Instruction) showRegister(reg arch.Reg) {
	in.Shown.Register = in.cpu.Names.Of(reg)
	in.Shown.Value = new(report.Address(in.regs.Value[reg]))
}
