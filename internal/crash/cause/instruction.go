package cause

import (
	"encoding/hex"

	"corestack/internal/arch"
	"corestack/internal/report"
)

const (
	pageSize = 4096
	// longestOperand is how far past an operand's start it can fault, as s390's MVC does.
	longestOperand = 256
)

// stop is an instruction, with the registers that it was to run with.
type stop struct {
	arch.Operation
	cpu  *arch.Arch
	regs *arch.Regs
	// mask leaves the address in a sum of registers.
	mask uint64
	// shown is nil if the instruction cannot be read.
	shown *report.Instruction
}

func newStop(cpu *arch.Arch, context *arch.Context, at uint64, code []byte) *stop {
	s := &stop{cpu: cpu, regs: &context.Regs, mask: cpu.AddressMask | 1}
	if cpu.Describe == nil {
		return s
	}
	pc, ok := at, false
	if context.InThumb {
		pc++
	}
	if s.Operation, ok = cpu.Describe(code, pc); ok {
		s.shown = &report.Instruction{Address: report.Address(at), Bytes: hex.EncodeToString(code[:s.Len]), Text: s.Text}
	}
	return s
}

// use is an operand and where it lies.
type use struct {
	arch.Operand
	addr uint64
}

func (s *stop) uses() (uses []use) {
	for _, operand := range s.Operands {
		if addr, ok := operand.Address(s.regs); ok {
			uses = append(uses, use{Operand: operand, addr: addr & s.mask})
		}
	}
	return uses
}

// using returns the operand that a fault's address, or its page, lies in. Of two, the read is made first.
func (s *stop) using(addr uint64, isPage bool) (found use, ok bool) {
	span := uint64(0)
	if isPage {
		span = pageSize - 1
	}
	for _, u := range s.uses() {
		reaches := u.addr-addr <= span || addr-u.addr < longestOperand
		if reaches && (!ok || u.addr == addr && found.addr != addr || u.addr == found.addr && u.Access == arch.Read) {
			found, ok = u, true
		}
	}
	return found, ok
}

// blame notes in the instruction that u is at fault, and reports whether its pointer is null.
func (s *stop) blame(u use) (isNull bool) {
	// Beyond this, a base of zero is more likely an offset, with the pointer in the other register.
	const largestObject = 16 << 20
	reg := u.Base
	if reg == arch.NoReg || u.Index != arch.NoReg && u.Shift == 0 && s.regs.Value[reg] != 0 && s.regs.Value[u.Index] == 0 && u.addr < largestObject {
		reg = u.Index
	}
	if s.shown.Access = u.Access; reg == arch.NoReg {
		return u.addr < pageSize
	}
	s.holds(reg)
	fromZero := s.regs.Value[reg]&s.mask == 0 && u.Base != arch.NoReg
	return u.addr < pageSize || fromZero && min(u.addr, -u.addr&s.mask) < largestObject
}

func (s *stop) holds(reg arch.Reg) {
	s.shown.Register, s.shown.Value = s.cpu.Names.Of(reg), new(report.Address(s.regs.Value[reg]))
}
