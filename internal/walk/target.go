package walk

import (
	"corestack/internal/arch"
	"corestack/internal/core"
)

// callFit is what is known of whether a call led to the frame that seems to be its callee.
type callFit uint8

const (
	// cannotLead says that the call went to other code.
	cannotLead callFit = iota
	// mayLead says that the call may have gone anywhere.
	mayLead
	// leads says that it went to the callee's function, or to one that jumps there.
	leads
)

// callPath is a call's target, and an address that the call may still be running at.
type callPath struct{ target, addr uint64 }

// fitOfCall is a stricter canLeadTo. It uses the process's own state to see through registers and stubs.
func (w *Walker) fitOfCall(caller *state, callee *site) callFit {
	target, isKnown := w.targetOfCall(caller)
	if !isKnown || callee.notCode || callee.isTrampoline() {
		return mayLead
	}
	path := callPath{target: w.pastStub(target), addr: callee.lookup}
	fit, isCached := w.callFits[path]
	if !isCached {
		fit = w.fitOfPath(path)
		w.callFits[path] = fit
	}
	return fit
}

func (w *Walker) fitOfPath(path callPath) callFit {
	const nowhere = 0
	extent := w.program.Extent(path.target)
	switch {
	case w.program.NotCode(path.target):
		return cannotLead
	case extent.Kind == core.Function && extent.Contains(path.addr):
		return leads
	case !w.analyzer.Reaches(path.target, path.addr):
		return cannotLead
	case w.analyzer.Reaches(path.target, nowhere):
		return mayLead // the analysis says yes to any address
	}
	return leads
}

// targetOfCall returns where a caller's call went, if the code or a register that survives the call says so.
func (w *Walker) targetOfCall(caller *state) (uint64, bool) {
	s := caller.site
	if s.stopped || s.origin != afterCall {
		return 0, false
	}
	if s.call.Direct {
		return s.call.TargetPointer(), true
	}
	return caller.Regs.Get((s.call.Via & w.cpu.Preserved).First())
}

// pastStub returns where the PLT stub at addr jumps to, or addr if there is none.
func (w *Walker) pastStub(addr uint64) uint64 {
	if w.cpu.DecodeStub == nil {
		return addr
	}
	stub, isStub := w.cpu.DecodeStub(w.program.Code(addr), addr, arch.StubBases{})
	if !isStub {
		return addr
	}
	target, err := w.words.At(stub.Slot, 0)
	if err != nil {
		return addr
	}
	return target
}
