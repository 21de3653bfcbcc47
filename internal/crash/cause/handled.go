package cause

import (
	"slices"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/report"
)

// handledFault returns the fault that interrupted the i'th frame, if it was one and not a signal from outside.
// The kernel leaves a siginfo only for handlers that ask for it, so there are other witnesses.
func (d *diagnosis) handledFault(i int) (fault, bool) {
	f := d.frames[i]
	s := d.stopAt(f, f.Lookup)
	signal, ok := d.goFault(i)
	if !ok {
		signal, ok = d.savedSiginfo(i, s)
	}
	_, isForbidden := d.forbidden(s)
	switch blocked := d.Dump.Signal.Blocked; {
	case ok:
	case isForbidden || d.Modules.NotCode(f.Lookup):
		signal.Name = arch.SIGSEGV
	case len(blocked) == 1 && i == slices.IndexFunc(d.frames, func(f frame) bool { return f.Method == report.BySignal }) && len(d.machinery(i)) == 0:
		signal.Name = blocked[0]
	default:
		return fault{}, false
	}
	return d.fault(i, signal), true
}

// savedSiginfo looks through the kernel's frame for one that fits the interrupted instruction, which an older signal's would not.
func (d *diagnosis) savedSiginfo(i int, s *stop) (core.Signal, bool) {
	const frameSize, lastFaultCode = 2048, 15
	if i == 0 || !d.frames[i-1].IsTrampoline {
		return core.Signal{}, false
	}
	f, start := d.frames[i], d.frames[i-1].SP
	addressAt, expected := int64(8+d.cpu.WordSize), d.Dump.Signal.Blocked
	if len(expected) == 0 {
		expected = arch.FaultSignals
	}
	for at := start; at < start+frameSize; at += min(4, d.cpu.StackAlign) {
		name := d.Dump.Signals.Name(uint64(d.int32At(at)))
		// Systems differ in which of these is errno, which is zero.
		first, second := d.int32At(at+4), d.int32At(at+8)
		if code := first + second; !slices.Contains(expected, name) || first*second != 0 || code < 1 || code > lastFaultCode {
			continue
		}
		addr, err := d.words.At(at, addressAt)
		signal := core.Signal{Name: name, HasAddress: true, Address: addr & s.mask, AddressIsPage: isMemoryFault(name) && d.Dump.Port().FaultAddressIsPage}
		_, isOperand := s.using(signal.Address, signal.AddressIsPage)
		isNearRegister := s.shown == nil && slices.ContainsFunc(d.held(d.frames[i:i+1], false), func(value uint64) bool { return signal.Address-value+pageSize < 2*pageSize })
		if err == nil && (f.Lookup-signal.Address <= arch.MaxInstLen || isMemoryFault(name) && (isOperand || isNearRegister || d.overflows(i, f.SP, signal))) {
			return signal, true
		}
	}
	return core.Signal{}, false
}
