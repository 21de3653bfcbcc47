// Package sparc describes SPARC V8, V8+ and V9.
package sparc

import (
	"debug/elf"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

// DWARF numbers, which are also those in instructions.
const (
	g0 arch.Reg = 0
	o0 arch.Reg = 8
	sp arch.Reg = 14
	o7 arch.Reg = 15
	l0 arch.Reg = 16
	i0 arch.Reg = 24
	fp arch.Reg = 30
	i7 arch.Reg = 31
)

var (
	// V9 is 64-bit SPARC.
	V9 = newArch("sparc64", 8, 2047, ports64, elf.EM_SPARCV9)
	// V8 is 32-bit SPARC. V8+ programs have the same frames.
	V8 = newArch("sparc", 4, 0, ports32, elf.EM_SPARC, elf.EM_SPARC32PLUS)
)

func newArch(name arch.Name, wordSize int, bias int64, ports map[arch.OS]arch.Port, machines ...elf.Machine) *arch.Arch {
	layout := memory.Layout{Order: memory.BigEndian, WordSize: wordSize}
	return &arch.Arch{
		Name:        name,
		Layout:      layout,
		Machines:    machines,
		AddressMask: layout.WordMask(),

		SP:        sp,
		FP:        fp,
		Link:      o7,
		Preserved: arch.Span(l0, i7),
		Arguments: arch.Sequence(o0, o0+3),
		Window:    &arch.Window{Out: o0, Local: l0, In: i0},
		// save gives a function new locals, and turns its caller's outs into its ins.
		PrologueRenamesLink: true,
		PreservedByHardware: true,
		// A call overwrites o7, so a function runs save first, and that moves the stack pointer.
		CallsNeedFrame:    true,
		BuildsFrameAtOnce: true,
		// A callee may store its ins in the words that follow its caller's window.
		CallerHasSaveArea: true,

		StackBias:  bias,
		CFAOffset:  bias,
		StackAlign: 8,
		CodeAlign:  4,
		// o7 holds the call's own address, and a delay slot follows it.
		ReturnOffset:  8,
		CallDistances: []uint64{8},
		HasDelaySlots: true,

		Chain:   previousWindow,
		Chained: arch.CallingFrames,
		// save makes the caller's stack pointer the frame pointer.
		ChainedByHardware: true,
		// gcc has no row for the delay slot of "return".
		StaleEpilogueCFI: true,
		Decode:           decode,
		FarTransfer:      farTransfer,
		DecodeStub:       stubDecoder(wordSize),
		Describe:         dialect{addressMask: layout.WordMask()}.describe,
		Older:            arch.OlderSyntax{Machine: elf.EM_SPARC, Describe: dialect{addressMask: layout.WordMask(), isV8: true}.describe},
		Names:            names,
		MaxAlign:         2 * uint64(wordSize),
		HasSignedChar:    true,
		Ports:            ports,
	}
}

func previousWindow(a *arch.Arch, callee *arch.Regs, stack *memory.Words, caller *arch.Context) error {
	callerSP, err := callee.Need(fp)
	if err != nil {
		return err
	}
	if callerSP == 0 {
		return arch.ErrChainEnd
	}
	if caller.PC, err = callee.Need(i7); err != nil {
		return err
	}
	a.Window.Unwind(callee, stack, a.StackAddress(callerSP), &caller.Regs)
	return nil
}
