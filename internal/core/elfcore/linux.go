package elfcore

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// The notes of owner CORE that debug/elf has no name for.
const (
	noteAuxv    elf.NType = 6
	noteSiginfo elf.NType = 0x53494749
	noteFile    elf.NType = 0x46494c45
)

// linuxReader fills a Dump from Linux's notes. The thread that dumped comes first in them.
type linuxReader struct{ *core.Dump }

func readLinuxNotes(dump *core.Dump, notes []note) {
	dump.OS = report.Linux
	r := linuxReader{dump}
	floats := dump.Arch.Linux.FloatRegisters
	var thread *core.Thread // the one that the notes now belong to
	for _, n := range notes {
		if n.owner != "CORE" {
			continue
		}
		switch {
		case n.kind == elf.NT_PRSTATUS:
			thread = r.status(n.data())
		case n.kind == elf.NT_FPREGSET && thread != nil && floats != nil:
			floats(n.data(), &thread.Regs)
		case n.kind == noteSiginfo && len(r.Threads) == 1:
			r.siginfo(n.data())
		case n.kind == elf.NT_PRPSINFO:
			r.processInfo(n.data())
		case n.kind == noteAuxv:
			r.auxv(n.data())
		case n.kind == noteFile:
			r.files(n.data())
		}
	}
	r.dropSharedSP()
}

func (r linuxReader) warn(warning report.Warning) {
	if !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

func (r linuxReader) status(data []byte) *core.Thread {
	const signalAt = 12
	notes := &r.Arch.Linux
	if len(data) != notes.StatusSize {
		r.warn(report.DamagedDump.Warn("a thread is left out: its status note does not have the %d bytes of %s Linux", notes.StatusSize, r.Arch.Name))
		return nil
	}
	if len(r.Threads) == 0 {
		r.Signal.Name = notes.Signals.Name(uint64(r.Arch.Order.Uint16(data[signalAt:])))
	}
	context, hasPC := notes.Registers(data[notes.RegistersAt:])
	context.PC &= r.Arch.AddressMask
	if !hasPC {
		r.warn(report.MissingRegisters.Warn("the kernel recorded no pc for a thread whose stack pointer is outside its stack, " +
			"as after a stack overflow; a program built with -fstack-check faults while the pc can still be recorded"))
	}
	id := uint64(r.Arch.Order.Uint32(data[notes.ThreadIDAt:]))
	r.Threads = append(r.Threads, core.Thread{ID: id, Context: context, PCLost: !hasPC})
	return &r.Threads[len(r.Threads)-1]
}

func (r linuxReader) siginfo(data []byte) {
	c := r.Arch.Cursor(data)
	name := r.Arch.Linux.Signals.Name(c.Uint(4))
	c.Skip(4) // errno
	code := c.Int(4)
	c.Seek(uint64(8 + r.Arch.WordSize))
	stated := c.Address() & r.Arch.AddressMask
	// gcore can leave the signal out of the thread's status.
	r.Signal.Name = cmp.Or(r.Signal.Name, name)
	if c.Err() != nil || name != r.Signal.Name {
		return
	}
	address, ok := r.faultAddress(code, stated)
	if !ok {
		return
	}
	switch name {
	case arch.SIGSEGV, arch.SIGBUS:
		r.Signal.AddressIsPage = r.Arch.Linux.FaultAddressIsPage
	case arch.SIGILL, arch.SIGFPE, arch.SIGTRAP:
		// Here the address is the instruction's.
		if thread := &r.Threads[0]; thread.PC-address <= arch.MaxInstLen {
			thread.Overshoot = thread.PC - address
		}
	default:
		return
	}
	r.Signal.HasAddress, r.Signal.Address = true, address
}

// faultAddress returns the address behind the signal, given its si_code and si_addr.
func (r linuxReader) faultAddress(code int64, stated uint64) (uint64, bool) {
	for _, trap := range r.Arch.Linux.Traps {
		if trap.Signal == r.Signal.Name && trap.Code == code {
			return r.Threads[0].PC - trap.Length, true
		}
	}
	// Other codes mean that a process sent the signal, or that the kernel has no address for it.
	const firstFaultCode, lastFaultCode = 1, 0x7f
	return stated, code >= firstFaultCode && code <= lastFaultCode
}

// processInfo reads NT_PRPSINFO from its end, which is the same on every CPU.
func (r linuxReader) processInfo(data []byte) {
	const idsSize, nameSize, commandSize = 16, 16, 80
	if len(data) < idsSize+nameSize+commandSize {
		return
	}
	tail := data[len(data)-idsSize-nameSize-commandSize:]
	r.Process.PID = uint64(r.Arch.Order.Uint32(tail))
	r.Process.StartedAs = cmp.Or(r.Process.StartedAs, memory.Text(tail[idsSize:][:nameSize]))
	r.Process.Command = strings.TrimSpace(memory.Text(tail[idsSize+nameSize:]))
}

func (r linuxReader) auxv(data []byte) {
	const end, loaderBase, entry, executedPath, vdso = 0, 7, 9, 31, 33
	for c := r.Arch.Cursor(data); ; {
		switch key, value := c.Address(), c.Address(); key {
		case end:
			return
		case loaderBase:
			r.Process.Loader = value
		case entry:
			r.Process.Entry = value
		case executedPath:
			r.Process.StartedAs = cmp.Or(memory.Path(r.Memory, value), r.Process.StartedAs)
		case vdso:
			r.Process.VDSO = value
		}
	}
}

func (r linuxReader) files(data []byte) {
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
func (r linuxReader) dropSharedSP() {
	if !r.Arch.Linux.SharedSP {
		return
	}
	sp := r.Arch.SP
	for i := 1; i < len(r.Threads); i++ {
		if regs := &r.Threads[i].Regs; regs.Value[sp] == r.Threads[0].Regs.Value[sp] {
			regs.Forget(arch.SetOf(sp))
			r.warn(report.MissingRegisters.Warn("this kernel records only the first thread's stack pointer, " +
				"so another thread can be walked only if its innermost function has a frame pointer"))
		}
	}
}
