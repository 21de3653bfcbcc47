package elfcore

import (
	"cmp"
	"debug/elf"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

// The notes that debug/elf has no name for.
const (
	noteAuxv    elf.NType = 6
	noteSVE     elf.NType = 0x405
	noteSiginfo elf.NType = 0x53494749
	noteFile    elf.NType = 0x46494c45
)

func isLinux(n note) bool { return n.owner == "CORE" }

func isLinuxStatus(n note) bool { return isLinux(n) && n.kind == elf.NT_PRSTATUS }

func isOfABI(notes []note, abi arch.OtherABI) bool {
	i := slices.IndexFunc(notes, isLinuxStatus)
	return abi.StatusSize != 0 && i >= 0 && notes[i].size == abi.StatusSize
}

func (r *reader) readLinux(notes []note) {
	r.Threads = make([]core.Thread, 0, min(countOf(notes, elf.NT_PRSTATUS), core.MaxThreads))
	r.OmitsSiginfo = countOf(notes, noteSiginfo) == 0
	// Kernels and gcore have written both notes since 2012.
	r.mayBeEmulated = r.OmitsSiginfo && countOf(notes, noteFile) == 0
	if r.mayBeEmulated {
		notes = r.signalledFirst(notes)
		r.confirmRegisters(notes)
	}
	var thread *core.Thread // the one that the notes now belong to
	for _, n := range notes {
		switch {
		case n.owner == "LINUX" && n.kind == noteSVE && thread != nil && r.Arch.Vectors != nil:
			const vectorSizeAt = 8 // vl, in user_sve_header
			thread.VectorSize = uint16(r.Arch.UintAt(n.data(), vectorSizeAt, 2))
		case !isLinux(n):
		case n.kind == elf.NT_PRSTATUS:
			thread = r.linuxStatus(n)
		case n.kind == elf.NT_FPREGSET && thread != nil:
			if thread.Floats = n.data; r.port.Floats != nil {
				thread.Regs.Load(r.wordsOf(n.data()), 0, 0, r.port.Floats...)
			}
		case n.kind == noteSiginfo && len(r.Threads) == 1:
			r.linuxSiginfo(n.data())
		case n.kind == elf.NT_PRPSINFO:
			r.processInfo(n)
		case n.kind == noteAuxv:
			r.linuxAuxv(n.data())
		case n.kind == noteFile:
			r.files(n.data())
		}
	}
	r.dropSharedSP()
	if r.mayBeEmulated {
		r.takeAuxvFromStack()
		r.confirmCrashedThread()
		r.renumberThreads()
		r.findHiddenVDSO()
		if r.isValgrinds(notes) {
			r.dropLaggingRegisters(notes)
		}
	}
}

// statusOffsets returns where NT_PRSTATUS has the thread's id and its registers.
func (r *reader) statusOffsets() (id, registers uint64) {
	id, registers = r.byClass(24, 32), r.byClass(72, 112)
	if r.port.PackedStatus {
		return id - 2, registers - 2
	}
	return id, registers
}

// signalIn returns the signal that an NT_PRSTATUS names, if any.
func (r *reader) signalIn(status []byte) arch.Signal {
	const signalAt = 12
	return r.Signals.Name(r.Arch.UintAt(status, signalAt, 2))
}

// statusData returns an NT_PRSTATUS with its registers in the kernel's order.
func (r *reader) statusData(n note) []byte {
	data := n.data()
	_, registersAt := r.statusOffsets()
	if !r.isReordered || uint64(len(data)) < registersAt {
		return data
	}
	return slices.Concat(data[:registersAt], r.port.QEMU.Reorder(data[registersAt:]))
}

func (r *reader) linuxStatus(n note) *core.Thread {
	data := r.statusData(n)
	idAt, registersAt := r.statusOffsets()
	thread := r.addThread(r.Arch.UintAt(data, idAt, 4), data, registersAt)
	if thread == nil {
		return nil
	}
	thread.Record = func() []byte { return elfraw.Slice(r.statusData(n), registersAt, n.size) }
	thread.Call = r.port.Calls.Saved(r.Arch, data[registersAt:])
	if r.signalIn(data) != "" {
		r.signalled++
	}
	if len(r.Threads) == 1 {
		r.Signal.Name = r.signalIn(data)
		blocked := r.Arch.UintAt(data, idAt-uint64(r.Arch.WordSize), r.Arch.WordSize)
		for number, name := range r.Signals {
			if slices.Contains(arch.FaultSignals, name) && blocked<<1>>number&1 != 0 {
				r.Signal.Blocked = append(r.Signal.Blocked, name)
			}
		}
	}
	if r.port.LacksPC != nil && r.port.LacksPC(data[registersAt:]) {
		thread.PCLost = true
		thread.Regs.Forget(r.Arch.Preserved)
		r.warn(report.MissingRegisters.Warn("the kernel recorded no pc for a thread whose stack pointer is outside its stack, " +
			"as after a stack overflow; a program built with -fstack-check faults while the pc can still be recorded"))
	} else if r.hasFalseWindow(thread) {
		thread.WindowLost = true
		thread.Regs.Forget(r.Arch.Preserved)
	}
	return thread
}

// hasFalseWindow reports whether the kernel took a thread's register window from memory where it cannot have been saved.
// That happens when a large frame jumps the stack's guard, and lands in a library or the vDSO.
func (r *reader) hasFalseWindow(thread *core.Thread) bool {
	if r.Arch.Window == nil || r.mayBeEmulated {
		return false
	}
	saveArea := r.Arch.StackAddress(thread.Regs.Value[r.Arch.SP])
	_, isMapped := r.Mappings.Index(saveArea)
	_, isWritable := r.Mappings.WritableRun(saveArea)
	return isMapped && !isWritable
}

func (r *reader) linuxSiginfo(data []byte) {
	c := r.Arch.Cursor(data)
	name := r.Signals.Name(c.Uint(4))
	if !r.port.CodeBeforeErrno {
		c.Skip(4) // errno
	}
	code := c.Int(4)
	c.Seek(r.byClass(12, 16))
	address := c.Address() & (r.Arch.AddressMask | 1) // which drops a mode bit only at the top
	// gcore can leave the signal out of the thread's status.
	r.Signal.Name = cmp.Or(r.Signal.Name, name)
	if c.Err() != nil || name != r.Signal.Name {
		return
	}
	isUncodedFault := code == 0 && name == r.port.UncodedFault && r.isJustBeforePC(address)
	if isUncodedFault {
		r.noteAddress(address)
		return
	}
	r.noteSiginfo(code, address)
	// Every code of a sender is zero or less, also one that has no name.
	if code <= 0 {
		r.Signal.Sent = true
		r.Signal.Mark = core.MarkIn(r.Arch, data)
		r.Signal.Sender = r.Arch.UintAt(data, r.byClass(12, 16), 4)
	}
	if trap, ok := r.TrapAt(r.Signal, r.Threads[0].PC); ok {
		r.noteAddress(trap)
	}
}

// processInfo reads NT_PRPSINFO from its end, which is the same on every CPU.
func (r *reader) processInfo(n note) {
	const idsSize, nameSize, commandSize = 16, 16, 80
	data := n.data()
	if len(data) < idsSize+nameSize+commandSize {
		return
	}
	tail := data[len(data)-idsSize-nameSize-commandSize:]
	r.Process.PID = uint64(r.Arch.Order.Uint32(tail))
	const parentAt = 4
	r.Process.ParentPID = uint64(r.Arch.Order.Uint32(tail[parentAt:]))
	r.Process.StartedAs = cmp.Or(r.Process.StartedAs, text(tail, idsSize, nameSize))
	r.readCommand(n, uint64(len(data))-commandSize, commandSize)
}

func (r *reader) files(data []byte) {
	ranges := r.Arch.Cursor(data)
	count, pageSize := ranges.Address(), ranges.Address()
	entrySize := uint64(3 * r.Arch.WordSize)
	names := ranges
	if count > ranges.Len()/entrySize {
		r.warn(report.DamagedDump.Warn("the core's list of files is damaged"))
		return
	}
	names.Skip(count * entrySize)
	r.Files = make([]core.FileMapping, 0, count)
	var path string
	for range count {
		start, end, page := ranges.Address(), ranges.Address(), ranges.Address()
		if name := names.CString(); string(name) != path {
			path = string(name)
		}
		if start < end && path != "" {
			r.Files = append(r.Files, core.FileMapping{Start: start, End: end, Offset: page * pageSize, Path: path})
		}
	}
	slices.SortFunc(r.Files, func(a, b core.FileMapping) int { return cmp.Compare(a.Start, b.Start) })
}

// dropSharedSP forgets a stack pointer that is really the first thread's, since
// a walk from it would show that thread's frames as another's.
func (r *reader) dropSharedSP() {
	if !r.port.SharedSP {
		return
	}
	sp := r.Arch.SP
	for i := 1; i < len(r.Threads); i++ {
		if regs := &r.Threads[i].Regs; regs.Value[sp] == r.Threads[0].Regs.Value[sp] {
			regs.Forget(arch.SetOf(sp))
			r.warn(report.MissingRegisters.Warn("this kernel records only the first thread's stack pointer, " +
				"so another thread's is worked out from its registers and its stack"))
		}
	}
}
