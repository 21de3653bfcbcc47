// Package ppc describes little-endian 64-bit POWER, and 32-bit PowerPC.
package ppc

import (
	"debug/elf"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/memory"
)

const (
	r0 arch.Reg = 0
	r1 arch.Reg = 1
	lr          = arch.SpecialLink
)

// state is r0 to r31, then nip, msr, orig_r3, ctr and lr.
var state = arch.Record{Regs: slices.Concat(arch.Sequence(r0, 31), arch.Unused(4), []arch.Reg{lr}), PC: 32}

// The 64-bit kernel's trampoline pops a bare frame and calls rt_sigreturn. qemu-user's only calls.
const popFrame, rtSigreturn, systemCall = "\x80\x00\x21\x38", "\xac\x00\x00\x38", "\x02\x00\x00\x44"

// fromUcontext finds the registers by the pointer to them that directly precedes them. How
// much lies below the ucontext depends on who built the frame, and on whether it is popped yet.
func fromUcontext(cpu *arch.Arch, regs *arch.Regs, stack *memory.Words, interrupted *arch.Context) error {
	const registersAt = 232
	for _, below := range []int64{128, 144, 0} {
		switch pointer, err := stack.At(regs.Value[r1], below+registersAt-8); {
		case err != nil:
			return err
		case pointer == regs.Value[r1]+uint64(below+registersAt):
			return state.Read(cpu, stack, pointer, stack, interrupted)
		}
	}
	return arch.ErrNoChain
}

// PPC64LE has the ELFv2 ABI.
var PPC64LE = newArch("ppc64le", elf.EM_PPC64, memory.Layout{Order: memory.LittleEndian, WordSize: 8}, 16, arch.Port{
	Thread: state,
	Trampolines: []arch.Trampoline{
		{Code: []string{popFrame, rtSigreturn, systemCall}, Interrupted: fromUcontext},
		{Code: []string{rtSigreturn, systemCall}, Interrupted: fromUcontext},
	},
	LinuxQuirks: arch.LinuxQuirks{Roots: []string{"/usr/powerpc64le-linux-gnu", "/etc/qemu-binfmt/ppc64le"}},
	QEMU:        arch.Emulation{StatusSize: 504, IsSystemCall: arch.OneOf(systemCall, "\x01\x00\x00\x44")}, // the latter is scv 0
})

// PPC has the System V ABI.
var PPC = newArch("ppc", elf.EM_PPC, memory.Layout{Order: memory.BigEndian, WordSize: 4}, 4, arch.Port{
	Thread: state,
	// li r0, 119 or 172; sc. The sigcontext and the ucontext point to the registers.
	Trampolines: []arch.Trampoline{
		{Code: []string{"\x38\x00\x00\x77", "\x44\x00\x00\x02"}, Interrupted: state.At(r1, 64+28, 0)},
		{Code: []string{"\x38\x00\x00\xac", "\x44\x00\x00\x02"}, Interrupted: state.At(r1, 80+128+48, 0)},
	},
	LinuxQuirks: arch.LinuxQuirks{Roots: []string{"/usr/powerpc-linux-gnu", "/etc/qemu-binfmt/ppc"}},
	QEMU:        arch.Emulation{StatusSize: 268, IsSystemCall: arch.OneOf("\x44\x00\x00\x02")}, // sc
})

func newArch(name arch.Name, machine elf.Machine, layout memory.Layout, returnSlot int64, linux arch.Port) *arch.Arch {
	linux.Calls = linuxCalls
	linux.FloatBank = arch.FloatBank{First: 32, Count: 32, Size: 8, Widens: true}
	linux.Status = []arch.Status{{Name: "msr", Word: 33}, {Name: "ctr", Word: 35}, {Name: "xer", Word: 37}, {Name: "cr", Word: 38}}
	cpu := &arch.Arch{
		Name:        name,
		Layout:      layout,
		Machines:    []elf.Machine{machine},
		AddressMask: layout.WordMask(),

		SP:        r1,
		FP:        arch.NoReg,
		Link:      lr,
		Preserved: arch.Span(14, 31),
		Arguments: arch.Sequence(3, 6),

		StackAlign:        8, // Go's
		CodeAlign:         4,
		CallerHasSaveArea: true,
		ReturnSlot:        returnSlot,
		CallDistances:     []uint64{4},

		DecodeStub:          decoder{layout}.decodeStub,
		StubsAmongFunctions: true,

		Chain:        backChain,
		Chained:      arch.CallingFrames,
		LastFunction: "__libc_start_main",
		Decode:       decoder{layout}.decode,
		FarTransfer:  decoder{layout}.farTransfer,
		Describe:     decoder{layout}.describe,
		Names:        arch.Named("pc", "r0-31 lr"),
		MaxAlign:     16,
		RedZone:      288,
		LongDouble:   arch.DoubleDouble,
		Ports:        map[arch.OS]arch.Port{arch.Linux: linux},
	}
	if layout.Order == memory.LittleEndian {
		cpu.ChosenLongDouble = chosenLongDouble
	}
	return cpu
}

// backChain follows the word at r1. A function saves its return address in its caller's frame.
func backChain(cpu *arch.Arch, callee *arch.Regs, stack *memory.Words, caller *arch.Context) error {
	link, err := callee.Need(r1)
	if err == nil {
		link, err = stack.At(link, 0)
	}
	switch {
	case err != nil:
		return err
	case link == 0:
		return arch.ErrChainEnd
	}
	caller.Regs.Set(r1, link)
	caller.PC, err = stack.At(link, cpu.ReturnSlot)
	return err
}
