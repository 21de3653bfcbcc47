package dsa

import (
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// These divide the address of every frame.
const (
	saveAreaAlignment = 4
	xplinkAlignment   = 16
)

// checkDSA returns an error if a link cannot lead to the frame of callee's caller.
func (t *trace) checkDSA(callee *position, link callerLink) error {
	alignment := uint64(saveAreaAlignment)
	if link.format == report.Down {
		alignment = xplinkAlignment
	}
	if link.dsa == 0 || link.dsa%alignment != 0 {
		return report.BadFrame.Because("%#x cannot be the next frame's address", link.dsa)
	}
	if link.sharesDSA {
		return nil
	}
	if t.visited[link.dsa] {
		return report.BadFrame.Because("the chain of frames loops back to %#x", link.dsa)
	}
	// Only the frames of one XPLINK stack lie in any order that can be checked.
	staysOnDownStack := callee.Format == report.Down && link.format == report.Down && !link.crossesStacks
	if staysOnDownStack && link.dsa <= callee.DSA {
		return report.BadFrame.Because("the next frame, at %#x, does not lie above the last one", link.dsa)
	}
	return nil
}

// checkReturnAddress returns an error unless the caller's PC follows a call, which it then records in the caller.
// If the code is not dumped, it only lowers the caller's trust.
func (t *trace) checkReturnAddress(caller *position) error {
	// No code is loaded in the PSA, or this far above the bar.
	const codeLimit = 1 << 48
	pc := caller.PC
	if pc < mvs.PSASize || pc >= codeLimit || pc%2 != 0 {
		return report.BadFrame.Because("%#x cannot be a return address", pc)
	}
	if c, ok := t.callBefore(caller.Format, pc); ok {
		caller.setInstruction(c.address)
		return nil
	}
	// The halfword before the address ends the call, and the one at it is XPLINK's no-op.
	if !t.text.Dumped(pc-2) || !t.text.Dumped(pc+1) {
		caller.Trust = caller.Trust.Weakest(report.Derived)
		return nil
	}
	if caller.Format == report.Up && t.followsSVC(pc) {
		caller.setInstruction(pc - svcLength)
		return nil
	}
	return report.BadFrame.Because("the return address %#x does not follow a call", pc)
}

// markUnconfirmedAsGuessed marks the last callers of a broken walk as guesses, as far back as they are unconfirmed.
func (t *trace) markUnconfirmedAsGuessed(frames []Frame) {
	for i := len(frames) - 1; i > 0 && t.isUnconfirmed(&frames[i]); i-- {
		frames[i].Trust = report.Guessed
	}
}

// isUnconfirmed reports whether nothing tells a caller's return address from garbage: no call, routine or module.
func (t *trace) isUnconfirmed(f *Frame) bool {
	if !f.HasPC || f.HasInstruction {
		return false
	}
	return f.Routine == nil && t.modules.At(f.PC) == nil
}
