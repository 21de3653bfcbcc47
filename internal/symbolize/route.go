package symbolize

import (
	"strings"

	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// link is a physical frame and the one below it, which is nil for the outermost.
type link struct{ callee, caller *walk.Frame }

// route is how control got from a caller's call to the function that is above it on the stack.
type route struct {
	// call is nil if the caller is not known to be the frame that made it.
	call *arch.Inst
	// isDirect says that the call is known to go straight to that function.
	isDirect bool
	// tailCalls are jumps that it must have passed, innermost first. Only those that DWARF confirms are shown.
	tailCalls []*walk.Frame

	// These are worked out when they are first needed.
	calledName *string
	isOnlyCall *bool
}

// noRoute serves every link that has no call.
var noRoute = &route{}

func (n *Names) findRoute(l link) *route {
	caller := l.caller
	if caller == nil || caller.MayFollowGap || caller.Trust == report.Guessed {
		return noRoute
	}
	isInCall := caller.Lookup != caller.PC && caller.Method != report.BySignal && !caller.IsTrampoline
	isOtherBuild := caller.CodeDiffers || l.callee.CodeDiffers || n.modules.IsForced(caller.Lookup)
	if !isInCall || l.callee.IsTrampoline || isOtherBuild {
		return noRoute
	}
	call, ok := n.modules.CPU().CallBefore(caller.Pointer(), n.modules.Code)
	if !ok {
		return noRoute
	}
	n.modules.ResolveTransfer(caller.PC-call.LenWithSlot(), &call)
	r := &route{call: &call}
	if target, isKnown := n.destination(&call, l.callee); isKnown {
		r.isDirect = n.enters(target, l.callee)
		if !r.isDirect && n.hasDWARF(target) {
			r.tailCalls = n.findTailCalls(target, l)
		}
	}
	return r
}

// destination returns where a call or a jump goes, beyond any PLT stub that is not the frame which it has led to.
func (n *Names) destination(inst *arch.Inst, reached *walk.Frame) (uint64, bool) {
	if !inst.Direct {
		return n.modules.SlotTarget(inst.Slot)
	}
	stub, isStub := n.modules.StubAt(inst.Target)
	switch {
	case !isStub:
		return inst.Target, true
	case reached.Lookup-stub.Start < stub.Size:
		return reached.Lookup, true
	}
	return n.modules.SlotTarget(stub.Slot)
}

// enters reports whether the symbols show that target is in a frame's function.
func (n *Names) enters(target uint64, frame *walk.Frame) bool {
	m := n.modules.At(frame.Lookup)
	symbol := n.symbolAt(frame.Lookup)
	switch {
	case target == frame.Lookup:
		return true
	case symbol.Name == "" || n.modules.At(target) != m:
		return false
	case target-m.Bias()-symbol.Start < symbol.End-symbol.Start:
		return true
	}
	function, _, isColdPart := strings.Cut(symbol.Name, ".cold")
	return isColdPart && n.hasSymbolAt(target, function)
}

func (n *Names) hasSymbolAt(addr uint64, name string) bool {
	for _, symbol := range n.symbolsAt(addr) {
		if symbol.Name == name {
			return true
		}
	}
	return false
}

// hasDWARF reports whether the code at addr may have call sites. Go's has none.
func (n *Names) hasDWARF(addr uint64) bool {
	m := n.modules.At(addr)
	if !n.wantLines || m == nil || m.IsForced() {
		return false
	}
	_, isGo := m.GoFunction(addr - m.Bias())
	return !isGo && m.DWARF() != nil
}

// calledName returns the symbol that a caller's call instruction went to, or nothing.
func (n *Names) calledName(l link) string {
	r := n.routes[l]
	if r == nil || r.call == nil {
		return ""
	}
	if r.calledName == nil {
		r.calledName = new(n.nameOfTarget(r.call))
	}
	return *r.calledName
}

func (n *Names) nameOfTarget(call *arch.Inst) string {
	if !call.Direct {
		return n.modules.SlotName(call.Slot)
	}
	if stub, isStub := n.modules.StubAt(call.Target); isStub {
		return n.modules.SlotName(stub.Slot)
	}
	symbol := n.symbolAt(call.Target)
	if imported := importOfStubSymbol(symbol.Name); imported != "" {
		return imported
	}
	if !symbol.IsFunction {
		return ""
	}
	return symbol.Name
}

// isImport reports whether a call goes by a name that the dynamic linker binds.
func (n *Names) isImport(call *arch.Inst) bool {
	_, isStub := n.modules.StubAt(call.Target)
	return isStub || call.Slot != 0
}

// isOnlyCall reports whether a caller has no other call that names the same address.
func (n *Names) isOnlyCall(l link) bool {
	r := n.routes[l]
	if r == nil || !r.isDirect || !r.call.Direct {
		return false
	}
	if r.isOnlyCall == nil {
		r.isOnlyCall = new(n.countCalls(l.caller, r.call.Target) == 1)
	}
	return *r.isOnlyCall
}

// countCalls returns how many calls to target a frame's function has, or zero if that is not known.
func (n *Names) countCalls(frame *walk.Frame, target uint64) (count int) {
	transfers := n.code.transfersFrom(n.modules.Extent(frame.Lookup).Start)
	if transfers == nil {
		return 0
	}
	for _, call := range transfers.Calls {
		if call.Direct && call.Target == target {
			count++
		}
	}
	return count
}
