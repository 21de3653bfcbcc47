// Package ppc describes 64-bit POWER in both byte orders, and 32-bit PowerPC.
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

var (
	// PPC64LE has the ELFv2 ABI.
	PPC64LE = new64("ppc64le", memory.LittleEndian, "/usr/powerpc64le-linux-gnu", "/etc/qemu-binfmt/ppc64le")
	// PPC64 has ELFv1 or ELFv2. Their frames differ only in parts that a walk does not read.
	PPC64 = new64("ppc64", memory.BigEndian, "/usr/powerpc64-linux-gnu", "/etc/qemu-binfmt/ppc64")
)

func new64(name arch.Name, order memory.Order, roots ...string) *arch.Arch {
	const returnSlot = 16
	encode := func(instruction uint32) string {
		code := make([]byte, 4)
		order.Standard().PutUint32(code, instruction)
		return string(code)
	}
	popFrame := encode(0x38210080)    // addi r1,r1,128
	rtSigreturn := encode(0x380000ac) // li r0,172
	sc := encode(0x44000002)
	scv := encode(0x44000001)
	cpu := newArch(name, elf.EM_PPC64, memory.Layout{Order: order, WordSize: 8}, returnSlot, arch.Port{
		Thread: state,
		// The kernel's trampoline pops a bare frame first, and qemu-user's does not.
		Trampolines: []arch.Trampoline{
			{Code: []string{popFrame, rtSigreturn, sc}, Interrupted: fromUcontext},
			{Code: []string{rtSigreturn, sc}, Interrupted: fromUcontext},
		},
		LinuxQuirks: arch.LinuxQuirks{Roots: roots},
		QEMU:        arch.Emulation{StatusSize: 504, IsSystemCall: arch.OneOf(sc, scv)},
	})
	if order == memory.BigEndian {
		cpu.MayHaveDescriptors = true
	} else {
		cpu.ChosenLongDouble = chosenLongDouble
	}
	return cpu
}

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
	return &arch.Arch{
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
