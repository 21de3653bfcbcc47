package elfcore

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// qemu-user writes its guest's core itself, in linux-user/elfload.c. The core imitates the kernel's, but differs by release
// and does not say which wrote it. So each difference is told from the contents.

// signalledFirst puts the notes of the thread that has the signal before those of the other threads.
// Later releases of qemu list the threads in the order in which they were started.
func (r *reader) signalledFirst(notes []note) []note {
	first := slices.IndexFunc(notes, isLinuxStatus)
	start := slices.IndexFunc(notes, r.isSignalled)
	if start <= first {
		return notes
	}
	end := start + 1
	for end < len(notes) && !isLinuxStatus(notes[end]) {
		end++
	}
	return slices.Concat(notes[:first], notes[start:end], notes[first:start], notes[end:])
}

func (r *reader) isSignalled(n note) bool { return isLinuxStatus(n) && r.signalIn(n.data()) != "" }

// confirmRegisters chooses their order, and raises a doubt unless the first thread's note is as some known release writes it.
func (r *reader) confirmRegisters(notes []note) {
	i := slices.IndexFunc(notes, isLinuxStatus)
	if i < 0 || r.port.Thread.Regs == nil {
		return
	}
	status := notes[i]
	_, registersAt := r.statusOffsets()
	registers := elfraw.Slice(status.data(), registersAt, status.size)
	fit := r.fitOf(registers)
	if reorder := r.port.QEMU.Reorder; reorder != nil {
		reorderedFit := r.fitOf(reorder(registers))
		r.isReordered = reorderedFit > 0 && reorderedFit >= fit
		fit = max(fit, reorderedFit)
	}
	switch size := r.port.QEMU.StatusSize; {
	case size != 0 && status.size != size:
		r.doubt(fmt.Sprintf("a thread's note has %d bytes, and not %d", status.size, size))
	case fit == 0:
		r.doubt("the first thread's pc is not in code, and its stack pointer is not in a stack")
	}
}

// confirmCrashedThread relies on this: qemu gives the signal to one thread, and a kernel to all.
func (r *reader) confirmCrashedThread() {
	if r.signalled != 1 && r.signalled != len(r.Threads) {
		r.doubt(fmt.Sprintf("%d of its %d threads have a signal", r.signalled, len(r.Threads)))
	}
}

// fitOf counts how many of the pc and the stack pointer lie where they should. A crash seldom spoils both.
func (r *reader) fitOf(registers []byte) (count int) {
	var state arch.Context
	if r.port.Thread.Read(r.Arch, r.wordsOf(registers), 0, r.stack, &state) != nil {
		return 0
	}
	// Data is executable too on some CPUs, but code is seldom writable.
	code, _ := r.Mappings.At(state.PC & r.Arch.AddressMask)
	if code.Permissions&(elf.PF_X|elf.PF_W) == elf.PF_X {
		count++
	}
	if _, isStack := r.Mappings.WritableRun(r.Arch.StackAddress(state.Regs.Value[r.Arch.SP])); isStack {
		count++
	}
	return count
}

func (r *reader) doubt(evidence string) {
	r.Doubt = "the layout of the core's notes cannot be confirmed: " + evidence
	r.warn(report.UnknownLayout.Warn("%s; if a new release of qemu-user wrote it, the signal and the stacks may be wrong", r.Doubt))
}

// renumberThreads is for the releases that give every thread the id of the one that crashed.
func (r *reader) renumberThreads() {
	// Linux's own ids end at 4,194,304, so these cannot be taken for real ones.
	const firstMadeUpID = 10_000_001
	isTaken := map[uint64]bool{}
	next := uint64(firstMadeUpID)
	for i := range r.Threads {
		thread := &r.Threads[i]
		for isTaken[thread.ID] {
			thread.ID = next
			next++
		}
		isTaken[thread.ID] = true
	}
	if next != firstMadeUpID {
		r.warn(report.RenumberedThreads.Warn("the core gives several threads one id, as some releases of qemu-user do; "+
			"all but the first of them are numbered from %d", firstMadeUpID))
	}
}

// findHiddenVDSO notes a vDSO that is left out. A kernel always dumps its own.
func (r *reader) findHiddenVDSO() {
	mapping, isMapped := r.Mappings.At(r.Process.VDSO)
	if r.Process.VDSO == 0 || !isMapped {
		return
	}
	if _, err := r.stack.At(r.Process.VDSO, 0); errors.Is(err, memory.ErrNotDumped) {
		r.HiddenVDSO = core.Mapping{Start: r.Process.VDSO, End: mapping.End}
	}
}
