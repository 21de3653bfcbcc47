package s390

import (
	"slices"

	"corestack/internal/arch"
)

func linux(word int, saveArea int64) arch.Port {
	const sigreturn, rtSigreturn = "\x0a\x77", "\x0a\xad"
	// The PSW's mask and address come before r0 to r15.
	general := slices.Concat(arch.Unused(2), arch.Sequence(0, r15))
	// A control word comes before f0 to f15, where leaf functions park general registers.
	floats := arch.Unused(8 / word)
	for _, reg := range floatRegs {
		floats = append(append(floats, arch.Unused(8/word-1)...), reg)
	}
	// A signal's frame has the access registers between them.
	sigregs := arch.Record{Regs: slices.Concat(general, arch.Unused(64/word), floats), PC: 1}
	statusSize := uint64(336)
	if word == 4 {
		statusSize = 224
	}
	return arch.Port{
		Thread: arch.Record{Regs: general, PC: 1},
		Calls:  linuxCalls(word),
		// The kernel's frame starts with a save area. After the old signal mask comes a
		// pointer to the registers; with a siginfo, they end the ucontext's head.
		Trampolines: []arch.Trampoline{
			{Code: []string{sigreturn}, Interrupted: sigregs.At(r15, saveArea+8, 0)},
			{Code: []string{rtSigreturn}, Interrupted: sigregs.At(r15, saveArea+144+4*int64(word))},
		},
		LinuxQuirks: arch.LinuxQuirks{
			Floats: floats, FaultAddressIsPage: true,
			// It is a specification exception.
			Misalignment: arch.Raised{Signal: arch.SIGILL, Code: arch.IllegalOperand},
			// Compare-and-trap raises a data exception that the kernel has no code for.
			UncodedFault: arch.SIGFPE,
			Status:       []arch.Status{{Name: "pswm"}},
			Roots:        []string{"/usr/s390x-linux-gnu", "/etc/qemu-binfmt/s390x"},
		},
		QEMU: arch.Emulation{StatusSize: statusSize, IsSystemCall: isSystemCall, StopsPast: stopsPast},
	}
}

func isSystemCall(instruction []byte) bool {
	const svc = 0x0a
	return instruction[0] == svc
}

// stopsPast holds for every exception but those of an access to storage.
func stopsPast(instruction []byte, signal arch.Signal) bool {
	return (signal == arch.SIGILL || signal == arch.SIGFPE) && !isSystemCall(instruction)
}
