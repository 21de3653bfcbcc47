package dsa

import (
	"corestack/internal/arch"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// The first bytes of the instructions that make calls.
const (
	opBALR  = 0x05
	opSVC   = 0x0a
	opBASSM = 0x0c
	opBASR  = 0x0d
	opBAL   = 0x45
	opBAS   = 0x4d
	// BRAS and BRASL share their first bytes with other instructions. Both have opRelativeCall as their fourth digit.
	opBRAS         = 0xa7
	opBRASL        = 0xc0
	opRelativeCall = 0x5
)

// The lengths of the instructions that call the system.
const (
	svcLength         = 2
	programCallLength = 4
)

// svcInstruction returns the two bytes of the SVC with this number.
func svcInstruction(number uint64) uint64 { return opSVC<<8 | number }

// followsSVC reports whether the instruction before addr is an SVC.
func (t *trace) followsSVC(addr uint64) bool { return t.text.Field(addr-svcLength, 0, 1) == opSVC }

// call is a call instruction.
type call struct {
	address uint64
	// target is known for a relative call. Otherwise via is the register that held it, or NoReg.
	target uint64
	via    arch.Reg
}

// callBefore returns the call of this linkage that returns to an address, if the code has one.
func (t *trace) callBefore(format report.DSAFormat, returnAddress uint64) (call, bool) {
	if format == report.Up {
		return t.standardCallBefore(returnAddress)
	}
	return t.xplinkCallBefore(returnAddress)
}

func (t *trace) standardCallBefore(returnAddress uint64) (call, bool) {
	return t.findCall(r14, returnAddress, 2, 4, 6)
}

func (t *trace) xplinkCallBefore(returnAddress uint64) (call, bool) {
	// An XPLINK call is followed by a no-op, whose first three digits are one of these.
	const (
		noOpBCR = 0x070 // in 64-bit code
		noOpBC  = 0x470 // in 31-bit code
		noOpLR  = 0x180 // from OpenJ9's JIT
	)
	// Its fourth digit is the type of the call.
	const (
		typeBRAS     = 1
		typeBRASL    = 3
		typeStandard = 6
	)
	noOp := t.text.Field(returnAddress, 0, 2)
	opcode := noOp >> 4
	if opcode != noOpBCR && opcode != noOpBC && opcode != noOpLR {
		return call{}, false
	}
	switch noOp & 0xf {
	case typeBRAS:
		return t.findCall(r7, returnAddress, 4)
	case typeBRASL:
		return t.findCall(r7, returnAddress, 6)
	case typeStandard:
		return t.standardCallBefore(returnAddress)
	}
	return t.findCall(r7, returnAddress, 2, 6, 4)
}

// findCall looks for a call that leaves returnAddress in the register link. It tries these instruction lengths in turn.
func (t *trace) findCall(link arch.Reg, returnAddress uint64, lengths ...uint64) (call, bool) {
	for _, length := range lengths {
		if c, ok := t.decodeCall(returnAddress-length, length, link); ok {
			return c, true
		}
	}
	return call{}, false
}

// decodeCall decodes the instruction at addr, if it is a call of this length with this link register.
func (t *trace) decodeCall(addr, length uint64, link arch.Reg) (call, bool) {
	// Every call starts with a byte of opcode, a digit for the link register, and one more digit.
	head := t.text.Field(addr, 0, 2)
	opcode := head >> 8
	linkDigit := (head >> 4) & 0xf
	lastDigit := head & 0xf
	if arch.Reg(linkDigit) != link {
		return call{}, false
	}

	// A relative call goes on with a signed distance in halfwords.
	const distanceField = 2
	c := call{address: addr, via: arch.NoReg}
	switch opcode {
	case opBALR, opBASSM, opBASR:
		c.via = arch.Reg(lastDigit)
		return c, length == 2 && c.via != 0 // with R0, these do not branch
	case opBAL, opBAS:
		return c, length == 4
	case opBRAS:
		if length == 4 && lastDigit == opRelativeCall {
			c.target = addr + 2*uint64(int16(t.text.Field(addr, distanceField, 2)))
			return c, true
		}
	case opBRASL:
		if length == 6 && lastDigit == opRelativeCall {
			c.target = addr + 2*uint64(int32(t.text.Field(addr, distanceField, 4)))
			return c, true
		}
	}
	return call{}, false
}

// liveCall is the call whose return address is still in a stopped frame's link register.
type liveCall struct {
	returnTo mvs.PSW
	// target is zero if the call does not show it, and may be wrong if its register has since changed.
	target    uint64
	hasTarget bool
}

// liveCall returns the call that a stopped frame's R7 or R14 follows, if it follows one.
func (t *trace) liveCall(format report.DSAFormat, p *position) (liveCall, bool) {
	returnTo, known := t.liveReturnAddress(format, p)
	c, isCall := t.callBefore(format, returnTo.Address)
	if !known || !isCall {
		return liveCall{}, false
	}
	if target, ok := p.regs.Get(c.via); ok {
		return liveCall{returnTo: returnTo, target: p.Mode.Address(target), hasTarget: true}, true
	}
	return liveCall{returnTo: returnTo, target: c.target, hasTarget: c.target != 0}, true
}

// liveReturnAddress returns what is in a stopped frame's link register, if that is known.
func (t *trace) liveReturnAddress(format report.DSAFormat, p *position) (returnTo mvs.PSW, known bool) {
	if format == report.Up {
		value, known := p.regs.Get(r14)
		return t.decodeR14(value, p.Mode.WordSize()), known
	}
	value, known := p.regs.Get(r7)
	return pswAt(p.Mode, value), known
}

// wentTo reports whether the call's target was addr.
func (c liveCall) wentTo(addr uint64) bool {
	return c.hasTarget && withoutLowBit(c.target) == withoutLowBit(addr)
}

// withoutLowBit makes a branch address even. An odd one asks for a switch to 64-bit mode, or causes a fault.
func withoutLowBit(addr uint64) uint64 { return addr &^ 1 }

// pswAt returns the place that a register's value stands for in this mode.
func pswAt(mode mvs.Mode, value uint64) mvs.PSW {
	return mvs.PSW{Address: mode.Address(value), Mode: mode}
}
