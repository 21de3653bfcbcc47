package dsa

import (
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// Fields of a save area. A standard DSA starts with one.
const (
	// saveAreaBackChain is the previous area's address, or one of the tags below.
	saveAreaBackChain = 0x04 // CEEDSABKC
	// A callee stores its caller's R14, R15, and then R0 to R12 here, in 4 bytes each or in 8.
	saveAreaRegisters31 = 0x0c // CEEDSAR14
	saveAreaRegisters64 = 0x08
	// saveAreaLongBackChain is the previous area's 8-byte address, where a tag says so.
	saveAreaLongBackChain = 0x80
)

// Further fields of a standard DSA.
const (
	dsaDispatcherMark   = 0x48
	dsaNextAvailable    = 0x4c // CEEDSANAB, the first byte after the frame
	dsaTransitionTable  = 0x64 // CEEDSATRAN
	dsaModeSwitchReturn = 0x6c // CEEDSAMODE
)

// The tags in a back chain. All but the last spell their names in EBCDIC,
// and say how the area's owner saved its caller's registers.
const (
	// They are on the linkage stack.
	tagF1SA = 0xc6f1e2c1
	tagF6SA = 0xc6f6e2c1
	// They are in the previous area, in 8 bytes each.
	tagF4SA = 0xc6f4e2c1
	tagF7SA = 0xc6f7e2c1
	// Their low halves are in the previous area.
	tagF5SA = 0xc6f5e2c1
	tagF8SA = 0xc6f8e2c1

	tagTransition = 0xffffffff
)

// saveAreaOf returns the address in a state's R13.
func saveAreaOf(state *mvs.State) uint64 {
	return state.Mode.Address(state.Regs.Value[r13])
}

// followBackChain finds the caller's area, which holds this frame's entry point and return address.
// Even with an error, the link has that area's address if the chain gave one.
func (t *trace) followBackChain(p *position) (callerLink, error) {
	if p.DSA == 0 {
		return callerLink{}, report.NoUnwindRule.Because("R13 points to no save area")
	}
	chain, err := t.Uint(p.DSA+saveAreaBackChain, 4)
	if err != nil {
		return callerLink{}, unreadable("the last frame's save area", p.DSA, err)
	}
	switch chain {
	case 0:
		return callerLink{}, t.nullChainError(p)
	case tagTransition:
		return t.unwindUpTransition(p)
	case tagF1SA, tagF6SA:
		return t.popLinkageStack()
	}

	link := chainLink(report.Up)
	link.dsa, err = t.previousArea(p, chain)
	if err != nil {
		return link, err
	}
	if link.dsa == 0 || link.dsa%saveAreaAlignment != 0 {
		return link, report.BadFrame.Because("the back chain %#x cannot be a frame's address", chain)
	}
	wordSize := 4
	if chain == tagF4SA || chain == tagF7SA {
		wordSize = 8
	}
	return t.readSavedRegisters(link, wordSize)
}

// nullChainError says what a back chain of zero means.
func (t *trace) nullChainError(p *position) error {
	if t.environment(p.Mode) != nil {
		// LE's stacks end at the dummy DSA, and never at zero.
		return report.BadFrame.Because("the back chain of the frame at %#x is null", p.DSA)
	}
	if p.isStopped() {
		return report.NoUnwindRule.Because("the save area at %#x is chained to no other", p.DSA)
	}
	return errOutermost
}

// previousArea returns the address that a frame's back chain stands for.
func (t *trace) previousArea(p *position, chain uint64) (uint64, error) {
	switch chain {
	case tagF4SA, tagF5SA, tagF7SA, tagF8SA:
		field := p.DSA + saveAreaLongBackChain
		previous, err := t.Uint(field, 8)
		if err != nil {
			return 0, unreadable("the last frame's save area", field, err)
		}
		return previous, nil
	}
	// The field has 4 bytes, even in a 64-bit program.
	return min(p.Mode, mvs.Mode31).Address(chain), nil
}

// readSavedRegisters completes a link from the registers that the callee stored in the area at link.dsa.
func (t *trace) readSavedRegisters(link callerLink, wordSize int) (callerLink, error) {
	word := uint64(wordSize)
	savedR14 := link.dsa + saveAreaRegisters31
	if wordSize == 8 {
		savedR14 = link.dsa + saveAreaRegisters64
	}
	// These count from savedR14.
	toR15 := word
	toR0 := 2 * word
	toR4 := toR0 + uint64(r4)*word

	value, err := t.Uint(savedR14, wordSize)
	if err != nil {
		return link, unreadable("the frame that the back chain leads to", link.dsa, err)
	}
	link.returnTo = t.decodeR14(value, wordSize)

	callerMode := link.returnTo.Mode
	link.calleeEntry = withoutLowBit(callerMode.Address(t.Field(savedR14, toR15, wordSize)))
	if callerMode == mvs.Mode24 && t.code.At(link.calleeEntry) == nil {
		// With BASSM, 24-bit code can call 31-bit code.
		link.calleeEntry = withoutLowBit(t.Pointer(savedR14, toR15))
	}
	if t.isInModeSwitchGlue(link.returnTo.Address) {
		link.returnTo = t.decodeR14(t.Field(link.dsa, dsaModeSwitchReturn, 4), 4)
	}
	if t.returnsToXPLINK(link.returnTo.Address) {
		// XPLINK code that calls assembler lends it a save area within its own frame. The frame itself is at R4.
		link.dsa = t.Address(link.returnTo.Mode, savedR14, toR4)
		link.format = report.Down
		link.crossesStacks = true
	}
	return link, nil
}

// isInModeSwitchGlue reports whether a return address is in the code that switches
// modes for a call. That code keeps the true return address in the caller's frame.
func (t *trace) isInModeSwitchGlue(returnAddress uint64) bool {
	const (
		call      = "\x0c\xef"         // BASSM 14,15
		reloadR14 = "\x58\xe0\xd0\x6c" // L 14,108(,13)
	)
	return t.Holds(returnAddress-uint64(len(call)), call+reloadR14)
}

// returnsToXPLINK reports whether a return address follows a call in an XPLINK routine.
func (t *trace) returnsToXPLINK(returnAddress uint64) bool {
	_, followsCall := t.xplinkCallBefore(returnAddress)
	return followsCall && t.code.Covering(returnAddress) != nil
}

// decodeR14 separates a return address from the mode bits that a call puts around it.
func (t *trace) decodeR14(value uint64, wordSize int) mvs.PSW {
	const (
		mode31Bit = 1 << 31
		balLength = 4
	)
	as24 := pswAt(mvs.Mode24, value)
	as31 := pswAt(mvs.Mode31, value)

	fitsInWord := value>>32 == 0
	if fitsInWord && value&mode31Bit != 0 {
		as31.Address = withoutLowBit(as31.Address)
		// In 24-bit mode BAL sets that bit too, since it puts its own length in the high byte.
		if !t.Dumped(as31.Address) && t.Field(as24.Address-balLength, 0, 1) == opBAL {
			return as24
		}
		return as31
	}
	if wordSize == 8 {
		return pswAt(mvs.Mode64, withoutLowBit(value))
	}
	// A 64-bit program below the bar sets no mode bit in the low half, which is all that was saved.
	_, followsCall := t.standardCallBefore(as31.Address)
	isAboveLine := as31.Address != as24.Address
	if followsCall && isAboveLine {
		return as31
	}
	return as24
}

// popLinkageStack finds the caller of a routine that saved its registers with BAKR.
func (t *trace) popLinkageStack() (callerLink, error) {
	if len(t.linkageStack) == 0 {
		return callerLink{}, report.UnreadableMemory.Because("the last frame's caller is on the linkage stack, which is not in the dump")
	}
	state := &t.linkageStack[0]
	t.linkageStack = t.linkageStack[1:]

	link := chainLink(report.Up)
	link.dsa = saveAreaOf(state)
	link.returnTo = state.PSW
	link.calleeEntry = withoutLowBit(state.Mode.Address(state.Regs.Value[r15]))
	return link, nil
}
