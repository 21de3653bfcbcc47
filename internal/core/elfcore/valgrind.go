package elfcore

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/report"
)

// Valgrind writes its client's core itself, in coregrind/m_coredump/coredump-elf.c. Like qemu-user's, it has no list of
// files and no siginfo. It also lacks the auxiliary vector and the process's id.

func (r *reader) isValgrinds(notes []note) bool {
	hasProcessInfo := len(r.Process.CommandOffsets) > 0
	return hasProcessInfo && r.Process.PID == 0 && countOf(notes, noteAuxv) == 0
}

// dropLaggingRegisters forgets those that valgrind may not have stored yet when the first thread faulted.
func (r *reader) dropLaggingRegisters(notes []note) {
	const codeAt = 4
	r.RegistersLag = true
	first := slices.IndexFunc(notes, isLinuxStatus)
	if first < 0 || len(r.Threads) == 0 {
		return
	}
	// A signal that was sent arrives between two blocks of code, where all of them are stored.
	if isSent := int32(r.Arch.UintAt(notes[first].data(), codeAt, 4)) <= 0; isSent {
		return
	}
	r.Threads[0].Regs.Forget(r.LaggingRegisters())
	r.warn(report.MissingRegisters.Warn("valgrind keeps only the pc and the stack and frame pointers up to date at a fault, " +
		"so the address that faulted is not known; valgrind's own output has it"))
	if r.Signal.Name == arch.SIGFPE {
		r.Doubt = "valgrind does not bring the pc up to date for a division, so it may be that of an earlier instruction"
		r.warn(report.MissingRegisters.Warn("%s", r.Doubt))
	}
}
