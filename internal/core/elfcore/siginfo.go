package elfcore

import "corestack/internal/arch"

// readSiginfo takes the code and the address from a siginfo, if that is the fatal signal's. A system leaves zeros where it has none.
func (r *reader) readSiginfo(siginfo []byte, codeAt, addressAt uint64) {
	name := r.Signals.Name(r.Arch.UintAt(siginfo, 0, 4))
	if name == "" || name != r.Signal.Name {
		return
	}
	r.noteSiginfo(r.int32At(siginfo, codeAt), r.Arch.UintAt(siginfo, addressAt, r.Arch.WordSize))
}

// noteSiginfo records a code, and the address if the code gives it a meaning.
func (r *reader) noteSiginfo(code int64, address uint64) {
	// Other codes mean that a process sent the signal, or that the kernel has no address for it.
	const firstFaultCode, lastFaultCode = 1, 0x7f
	r.noteCode(code)
	if code >= firstFaultCode && code <= lastFaultCode {
		r.noteAddress(address)
	}
}

func (r *reader) noteCode(code int64) {
	r.Signal.Code = r.SignalCodes.Name(r.Signal.Name, code)
	r.Signal.Sent = r.SignalCodes.IsSent(code)
}

// noteAddress records the address of a fault, if the signal is one that has an address.
func (r *reader) noteAddress(address uint64) {
	if len(r.Threads) == 0 || r.Signal.Name == arch.SIGTRAP && r.port.TrapLacksAddress {
		return
	}
	switch r.Signal.Name {
	case arch.SIGSEGV, arch.SIGBUS:
		r.Signal.AddressIsPage = r.port.FaultAddressIsPage
	case arch.SIGILL, arch.SIGFPE, arch.SIGTRAP:
		// Here the address is the instruction's.
		if r.isJustBeforePC(address) {
			r.Threads[0].Overshoot = r.Threads[0].PC - address
		}
	default:
		return
	}
	r.Signal.HasAddress = true
	r.Signal.Address = address
}

// isJustBeforePC reports whether an instruction at address can be the one that the first thread stopped at or after.
func (r *reader) isJustBeforePC(address uint64) bool {
	return r.Threads[0].PC-address <= arch.MaxInstLen
}

func (r *reader) int32At(data []byte, at uint64) int64 {
	return int64(int32(r.Arch.UintAt(data, at, 4)))
}
