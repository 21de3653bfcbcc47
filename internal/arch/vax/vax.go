// Package vax describes the VAX. CALLS and CALLG build the whole frame, so only they need decoding.
package vax

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const (
	r0  arch.Reg = 0
	r11 arch.Reg = 11
	ap  arch.Reg = 12
	fp  arch.Reg = 13
	sp  arch.Reg = 14
)

var layout = memory.Layout{Order: memory.LittleEndian, WordSize: 4}

var state = arch.Record{Regs: arch.Sequence(r0, sp), PC: 15}

// VAX is the family's one ABI.
var VAX = &arch.Arch{
	Name:        "vax",
	Layout:      layout,
	Machines:    []elf.Machine{elf.EM_VAX},
	AddressMask: layout.WordMask(),

	SP:        sp,
	FP:        fp,
	Link:      arch.NoReg,
	Preserved: arch.Span(6, fp),

	StackAlign:    1,
	CodeAlign:     1,
	CallDistances: []uint64{7, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13},

	Chain:   callFrame,
	Chained: arch.AllFrames,
	Decode:  decodeCall,

	Names:         arch.Named("pc", "r0-11 ap fp sp"),
	MaxAlign:      4,
	HasSignedChar: true,
	LongDouble:    arch.ForeignFloats,

	Ports: map[arch.OS]arch.Port{arch.NetBSD: {
		Thread: state,
		// The ucontext is the third in the list of arguments.
		Trampolines: []arch.Trampoline{{Function: "__sigtramp_siginfo_3", Interrupted: state.At(ap, 12, 36)}},
	}},
}

// callFrame does what RET would. The frame holds a condition handler, a status word,
// ap, fp and the pc, and then the registers that the function's entry mask names.
func callFrame(_ *arch.Arch, callee *arch.Regs, stack *memory.Words, caller *arch.Context) error {
	const statusAt, linksAt, pcAt, savedAt = 4, 8, 16, 20
	const byCALLS, mustBeZero = 1 << 29, 1<<28 | 0xff00
	frame, err := callee.Need(fp)
	if err != nil {
		return err
	}
	if frame == 0 {
		return arch.ErrChainEnd
	}
	status, err := stack.At(frame, statusAt)
	if err != nil {
		return err
	}
	if status&mustBeZero != 0 {
		return arch.ErrNoChain
	}
	saved := arch.RegSet(status>>16) & arch.Span(r0, r11)
	caller.Regs = *callee
	caller.Regs.Forget(arch.Span(r0, 5))
	caller.Regs.Load(stack, frame, linksAt, ap, fp)
	end := frame + savedAt
	for reg := range saved.All {
		caller.Regs.Load(stack, end, 0, reg)
		end += 4
	}
	// What the call dropped to align the frame comes next, and then CALLS's count and arguments.
	if end += status >> 30; status&byCALLS != 0 {
		count, err := stack.At(end, 0)
		end, caller.SPIsFloor = end+4+4*(count&0xff), err != nil
	}
	caller.Regs.Set(sp, end)
	caller.PC, err = stack.At(frame, pcAt)
	return err
}

func decodeCall(code []byte, pc uint64) (arch.Inst, bool) {
	const callg, calls = 0xfa, 0xfb
	c := layout.Cursor(code)
	if opcode := c.Byte(); opcode != callg && opcode != calls {
		return arch.Inst{}, false
	}
	operand(&c, pc) // the arguments, or their count
	inst := arch.Inst{Flow: arch.Call}
	inst.Target, inst.Direct = operand(&c, pc)
	inst.Len = c.Pos()
	return inst, c.Err() == nil
}

// operand passes over the specifier of a longword or an address, and returns the address if it is fixed.
func operand(c *memory.Cursor, pc uint64) (addr uint64, isFixed bool) {
	const indexed, immediate, absolute, firstDisplaced, fromPC = 0x4, 0x8f, 0x9f, 0xa, 0xf
	specifier, isFixed := c.Byte(), true
	if specifier>>4 == indexed {
		specifier, isFixed = c.Byte(), false
	}
	switch mode := specifier >> 4; {
	case specifier == immediate, specifier == absolute:
		return c.Uint(4), isFixed && specifier == absolute
	case mode >= firstDisplaced: // by a byte, a word or a longword; odd modes are deferred
		displacement := c.Int(1 << ((mode - firstDisplaced) / 2))
		return pc + c.Pos() + uint64(displacement), isFixed && specifier&0xf == fromPC && mode%2 == 0
	}
	return 0, false
}
