package cause

import (
	"debug/elf"
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
)

// fault is a signal that an instruction caused.
type fault struct {
	report.Fault
	kind        report.Kind
	instruction *report.Instruction
}

func (d *diagnosis) stopAt(f frame, at uint64) *stop {
	return newStop(d.cpu, &f.Context, at, d.Modules.Code(at))
}

func isMemoryFault(signal arch.Signal) bool { return signal == arch.SIGSEGV || signal == arch.SIGBUS }

// fault classifies a signal that struck the i'th frame.
func (d *diagnosis) fault(i int, signal core.Signal) fault {
	found := fault{Fault: report.Fault{Signal: signal.Name, AddressIsPage: signal.AddressIsPage}}
	if signal.HasAddress {
		found.Address = new(report.Address(signal.Address))
	}
	switch {
	case i == 0 && d.Dump.Threads[0].PCLost:
		if found.kind = d.byAddress(signal); d.Dump.Threads[0].Regs.Known != 0 && d.overflows(0, d.cpu.StackAddress(d.Dump.Threads[0].Regs.Value[d.cpu.SP]), core.Signal{}) {
			found.kind, found.Address = report.StackOverflow, nil // the kernel's own failure gave the address
		}
	case d.isWild(i, signal):
		found.kind, found.instruction = report.BadCall, d.wildCall(i)
		found.locate(d, d.frames[i].Lookup)
	case isMemoryFault(signal.Name):
		d.memoryFault(i, signal, &found)
	default:
		found.kind = d.byAddress(signal)
		at := d.frames[i].Lookup
		if signal.HasAddress && at-signal.Address <= arch.MaxInstLen {
			at = signal.Address
		}
		// Some CPUs stop past the instruction, and only its address tells by how much.
		if s := d.stopAt(d.frames[i], at); signal.HasAddress || d.traps(at) || strings.Contains(s.Text, "div") {
			found.instruction = s.shown
		}
		if signal.Name == arch.SIGTRAP && d.traps(at) {
			found.kind = report.IllegalInstruction // where __builtin_trap raises this signal
		}
	}
	return found
}

func (f *fault) locate(d *diagnosis, addr uint64) {
	f.Address, f.AddressIsPage, f.Region = new(report.Address(addr)), false, d.Modules.Region(addr)
}

// byAddress is the kind by the signal and its address alone.
func (d *diagnosis) byAddress(signal core.Signal) report.Kind {
	switch {
	case signal.Name == arch.SIGILL:
		return report.IllegalInstruction
	case signal.Name == arch.SIGFPE:
		return report.Arithmetic
	case signal.Name == arch.SIGTRAP:
		return report.OtherSignal
	case signal.HasAddress && signal.Address < pageSize:
		return report.NullDereference
	}
	return report.BadAccess
}

// traps reports whether the instruction at addr is one that exists to fault.
func (d *diagnosis) traps(addr uint64) bool {
	inst, ok := d.cpu.Decode(d.Modules.Code(addr), addr)
	return ok && inst.Flow == arch.Halt
}

// isWild reports whether the i'th frame stands where there is no code. On some CPUs data can be run until it faults.
func (d *diagnosis) isWild(i int, signal core.Signal) bool {
	pc := d.frames[i].Lookup
	mapping, _ := d.Dump.Mappings.At(pc)
	ranData := signal.Name == arch.SIGILL && d.Modules.At(pc) == nil && mapping.Permissions&elf.PF_W != 0 && d.wildCall(i) != nil
	return d.Modules.NotCode(pc) || pc%d.cpu.CodeAlign != 0 || ranData
}

// wildCall returns the call that led to the i'th frame, if its operand still holds that address. A tail call's does not.
func (d *diagnosis) wildCall(i int) *report.Instruction {
	if i+1 == len(d.frames) || d.frames[i+1].Call.Flow != arch.Call || d.frames[i+1].Trust == report.Guessed {
		return nil
	}
	wild, caller := d.frames[i], d.frames[i+1]
	s := d.stopAt(wild, caller.PC-max(caller.Call.Len, d.cpu.ReturnOffset))
	via := caller.Call.Via.First()
	target, inRegister := wild.Regs.Get(via)
	switch {
	case s.shown == nil:
		return nil
	case inRegister && target&d.cpu.AddressMask == wild.Lookup:
		s.holds(via)
	case !slices.ContainsFunc(s.uses(), func(u use) bool {
		stored, err := d.words.At(u.addr, 0)
		return err == nil && stored == wild.Lookup
	}):
		return nil
	}
	s.shown.Access = arch.Execute
	return s.shown
}

func (d *diagnosis) memoryFault(i int, signal core.Signal, found *fault) {
	f := d.frames[i]
	s := d.stopAt(f, f.Lookup)
	u, ok := s.using(signal.Address, signal.AddressIsPage)
	// A misaligned access may be reported with no address, or with the instruction's.
	if !ok && (!signal.HasAddress || signal.Name == arch.SIGBUS) {
		u, ok = d.forbidden(s)
		if uses := s.uses(); !ok && len(uses) == 1 && signal.Name == arch.SIGBUS {
			u, ok = uses[0], true
		}
		if ok {
			signal.Address = u.addr
		}
	}
	ok = ok && (signal.HasAddress || signal.Address == u.addr && (d.refuses(u) || signal.Name == arch.SIGBUS))
	found.kind, found.instruction = d.byAddress(signal), s.shown
	if ok {
		if found.kind = report.BadAccess; s.blame(u) {
			found.kind = report.NullDereference
		}
		if signal.AddressIsPage {
			signal.Address = max(signal.Address, u.addr)
		}
		signal.HasAddress = true
	}
	if found.Region = d.Modules.Region(signal.Address); ok {
		found.locate(d, signal.Address)
	} else if !signal.HasAddress {
		found.Region = ""
	}
	inst, _ := d.cpu.Decode(d.Modules.Code(f.Lookup), f.Lookup)
	switch {
	case d.overflows(i, f.SP, signal), ok && u.Base == d.cpu.SP && u.Access == arch.Write && d.overflows(i, u.addr, signal): // POWER stores as it moves the pointer
		found.kind = report.StackOverflow
	case !ok && s.shown != nil && !inst.Direct && (inst.Flow == arch.Call || inst.Flow == arch.Return || inst.Flow == arch.JumpIndirect):
		// The CPU refused the target before going there.
		found.kind, s.shown.Access = report.BadCall, arch.Execute
		if target, known := f.Regs.Get(inst.Via.First()); known {
			s.holds(inst.Via.First())
			found.locate(d, target)
		} else if inst.Flow == arch.Return && d.cpu.Link == arch.NoReg {
			found.locate(d, d.words.Field(f.SP, 0))
		}
	}
}

// forbidden returns the operand that the process could not have used. Of two, the read is made first.
func (d *diagnosis) forbidden(s *stop) (found use, ok bool) {
	for _, u := range s.uses() {
		if d.refuses(u) && (!ok || u.Access == arch.Read && found.Access != arch.Read) {
			found, ok = u, true
		}
	}
	return found, ok
}

func (d *diagnosis) refuses(u use) bool {
	mapping, listed := d.Dump.Mappings.At(u.addr)
	if !listed {
		return d.Modules.At(u.addr) == nil
	}
	return mapping.Permissions == 0 || u.Access == arch.Write && mapping.Permissions&elf.PF_W == 0
}

// overflows reports whether a fault lies past the end of the i'th frame's stack, and where that frame was to be.
func (d *diagnosis) overflows(i int, sp uint64, signal core.Signal) bool {
	// Probes reach ahead of the stack pointer. With no caller to show which is the stack, it must be close.
	const probeReach, nearby = 32 << 10, 1 << 20
	var stack core.Mapping
	for _, f := range d.frames[min(i, len(d.frames)):] {
		if f.Method == report.BySignal && f.index != d.frames[i].index {
			break
		}
		if f.Stack.End != 0 && f.Stack.End != stack.End {
			stack = f.Stack
		}
	}
	next, _ := d.Dump.Mappings.Index(sp)
	for next++; stack.End == 0 && next < len(d.Dump.Mappings) && d.Dump.Mappings[next].Start-sp < nearby; next++ {
		stack, _ = d.Dump.Mappings.WritableRun(d.Dump.Mappings[next].Start)
	}
	if !signal.HasAddress {
		return sp != 0 && sp < stack.Start
	}
	return sp != 0 && signal.Address < stack.Start && signal.Address+probeReach >= sp
}
