package dsa

import (
	"corestack/internal/arch"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// call is a call instruction.
type call struct {
	at uint64
	// target is known for a relative call. Otherwise via is the register that held it, or NoReg.
	target uint64
	via    arch.Reg
}

// callBefore returns the call that returns to this address, if the code has one.
func (t *trace) callBefore(format report.DSAFormat, returnTo mvs.PSW) (call, bool) {
	if format == report.Up {
		return t.callLinking(r14, returnTo.Address, 2, 4, 6)
	}
	// An XPLINK call is followed by a no-op that gives its type. OpenJ9's JIT uses LR.
	const bcr, lr, bc, byBRAS, byBRASL, byR14 = 0x070, 0x180, 0x470, 1, 3, 6
	noOp := t.Field(returnTo.Address, 0, 2)
	if opcode := noOp >> 4; opcode != bcr && opcode != lr && opcode != bc {
		return call{}, false
	}
	switch noOp & 0xf {
	case byBRAS:
		return t.callLinking(r7, returnTo.Address, 4)
	case byBRASL:
		return t.callLinking(r7, returnTo.Address, 6)
	case byR14:
		return t.callLinking(r14, returnTo.Address, 2, 4, 6)
	}
	return t.callLinking(r7, returnTo.Address, 2, 6, 4)
}

// callLinking looks before an address for a call of one of these lengths that leaves it in the link register.
func (t *trace) callLinking(link arch.Reg, after uint64, lengths ...uint64) (call, bool) {
	const balr, bassm, basr, bal, bas, bras, brasl, relativeCall = 0x05, 0x0c, 0x0d, 0x45, 0x4d, 0xa7, 0xc0, 5
	for _, length := range lengths {
		c := call{at: after - length, via: arch.NoReg}
		head := t.Field(c.at, 0, 2)
		opcode, low := head>>8, head&0xf
		switch {
		case arch.Reg(head>>4&0xf) != link:
			continue
		case length == 2 && (opcode == balr || opcode == bassm || opcode == basr) && low != 0:
			c.via = arch.Reg(low)
		case length == 4 && (opcode == bal || opcode == bas):
		case length == 4 && opcode == bras && low == relativeCall:
			c.target = c.at + 2*uint64(int16(t.Field(c.at, 2, 2)))
		case length == 6 && opcode == brasl && low == relativeCall:
			c.target = c.at + 2*uint64(int32(t.Field(c.at, 2, 4)))
		default:
			continue
		}
		return c, true
	}
	return call{}, false
}

// liveCall is a call that a stopped frame's link register still points behind.
type liveCall struct {
	returnTo mvs.PSW
	// target is zero if the call does not show it, and may be wrong if its register has since changed.
	target    uint64
	hasTarget bool
}

func (t *trace) liveCall(format report.DSAFormat, p *position) (liveCall, bool) {
	value, known := p.regs.Get(r7)
	returnTo := mvs.PSW{Address: p.Mode.Address(value), Mode: p.Mode}
	if format == report.Up {
		value, known = p.regs.Get(r14)
		returnTo = t.savedR14(value, p.Mode.WordSize())
	}
	c, ok := t.callBefore(format, returnTo)
	live := liveCall{returnTo: returnTo, target: c.target, hasTarget: c.target != 0}
	if target, known := p.regs.Get(c.via); ok && known {
		live.target, live.hasTarget = p.Mode.Address(target), true
	}
	return live, known && ok
}

// reaches reports whether the call went to addr. A branch to an odd address is a mode switch or a fault.
func (c liveCall) reaches(addr uint64) bool { return c.hasTarget && c.target&^1 == addr&^1 }

// unbuilt is the link out of a routine that has no frame, and whose caller's is the current one.
func unbuilt(p *position, returnTo mvs.PSW, trust report.Trust) link {
	return link{dsa: p.DSA, format: p.Format, returnTo: returnTo, method: report.ByPrologue, trust: trust, shared: true}
}

func (t *trace) isSystemCall(addr uint64) bool { return t.Field(addr, 0, 1) == 0x0a }
