// Package x86 describes x86-64.
package x86

import (
	"debug/elf"
	"encoding/binary"

	"github.com/go-delve/delve/pkg/dwarf/regnum"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const (
	rax arch.Reg = regnum.AMD64_Rax
	rdx arch.Reg = regnum.AMD64_Rdx
	rcx arch.Reg = regnum.AMD64_Rcx
	rbx arch.Reg = regnum.AMD64_Rbx
	rsi arch.Reg = regnum.AMD64_Rsi
	rdi arch.Reg = regnum.AMD64_Rdi
	rbp arch.Reg = regnum.AMD64_Rbp
	rsp arch.Reg = regnum.AMD64_Rsp
	rip arch.Reg = regnum.AMD64_Rip
)

var layout = memory.Layout{Order: binary.LittleEndian, WordSize: 8}

// AMD64 is x86-64.
var AMD64 = &arch.Arch{
	Name:        "x86-64",
	Layout:      layout,
	Machines:    []elf.Machine{elf.EM_X86_64},
	AddressMask: layout.WordMask(),

	SP:        rsp,
	FP:        rbp,
	Link:      arch.NoReg,
	Preserved: arch.SetOf(rbx, rbp) | arch.Span(12, 15),

	StackAlign:    8,
	CodeAlign:     1,
	CallAlign:     16,
	ReturnSlot:    -8,
	CallDistances: []uint64{5, 2, 3, 6, 4, 7, 8},

	Chain:       arch.LinkedRecord(rbp, rsp),
	Decode:      decode,
	FarTransfer: farTransfer,

	Linux: arch.LinuxNotes{
		StatusSize: 336, ThreadIDAt: 32, RegistersAt: 112,
		Registers: linuxRegisters,
		Signals:   &arch.LinuxSignals,
		Traps:     []arch.Trap{{Signal: arch.SIGTRAP, Code: 0x80, Length: 1}}, // int3
		// mov $15, %rax; syscall
		Trampolines: []arch.Trampoline{{Code: []string{"\x48\xc7\xc0\x0f\x00\x00\x00", "\x0f\x05"}, Interrupted: fromContext}},
	},
}

// linuxRegisters reads a user_regs_struct.
func linuxRegisters(note []byte) (arch.Context, bool) {
	const none = arch.NoReg
	var context arch.Context
	for i, reg := range [...]arch.Reg{15, 14, 13, 12, rbp, rbx, 11, 10, 9, 8, rax, rcx, rdx, rsi, rdi, none, rip, none, none, rsp} {
		if reg != none {
			context.Regs.Set(reg, layout.Word(note, i))
		}
	}
	// rip is also a register, because the CFI of PLT stubs computes with it.
	context.PC = context.Regs.Value[rip]
	return context, true
}

// fromContext reads the ucontext_t at a trampoline's stack pointer.
func fromContext(regs *arch.Regs, stack *memory.Words, interrupted *arch.Context) error {
	const registersAt = 40
	context, err := regs.Need(rsp)
	if err != nil {
		return err
	}
	interrupted.Regs.Load(stack, context, registersAt, 8, 9, 10, 11, 12, 13, 14, 15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp, rip)
	interrupted.PC, err = interrupted.Regs.Need(rip)
	return err
}
