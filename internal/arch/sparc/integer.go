package sparc

import "corestack/internal/arch"

// The values of op3 in format 3.
const (
	opAdd             = 0x00
	opOr              = 0x02
	opXor             = 0x03
	opSub             = 0x04
	opAddCC           = 0x10
	opAndCC           = 0x11
	opOrCC            = 0x12
	opSubCC           = 0x14
	opShiftLeft       = 0x25
	opShiftRight      = 0x26
	opShiftSigned     = 0x27
	opReadState       = 0x28
	opMoveOnCondition = 0x2c
	opPopulation      = 0x2e
	opMoveOnRegister  = 0x2f
	opWriteState      = 0x30
	opFloat1          = 0x34
	opFloat2          = 0x35
	opVIS             = 0x36
	opFused           = 0x37
	opJmpl            = 0x38
	opReturn          = 0x39
	opTrap            = 0x3a
	opFlush           = 0x3b
	opSave            = 0x3c
	opRestore         = 0x3d
)

// plainOps have two sources and a result. They are listed by op3.
var plainOps = [64]struct{ name, v8Name string }{
	0x00: {name: "add"},
	0x01: {name: "and"},
	0x02: {name: "or"},
	0x03: {name: "xor"},
	0x04: {name: "sub"},
	0x05: {name: "andn"},
	0x06: {name: "orn"},
	0x07: {name: "xnor"},
	0x08: {name: "addc", v8Name: "addx"},
	0x09: {name: "mulx"},
	0x0a: {name: "umul"},
	0x0b: {name: "smul"},
	0x0c: {name: "subc", v8Name: "subx"},
	0x0d: {name: "udivx"},
	0x0e: {name: "udiv"},
	0x0f: {name: "sdiv"},
	0x10: {name: "addcc"},
	0x11: {name: "andcc"},
	0x12: {name: "orcc"},
	0x13: {name: "xorcc"},
	0x14: {name: "subcc"},
	0x15: {name: "andncc"},
	0x16: {name: "orncc"},
	0x17: {name: "xnorcc"},
	0x18: {name: "addccc", v8Name: "addxcc"},
	0x1a: {name: "umulcc"},
	0x1b: {name: "smulcc"},
	0x1c: {name: "subccc", v8Name: "subxcc"},
	0x1e: {name: "udivcc"},
	0x1f: {name: "sdivcc"},
	0x20: {name: "taddcc"},
	0x21: {name: "tsubcc"},
	0x22: {name: "taddcctv"},
	0x23: {name: "tsubcctv"},
	0x24: {name: "mulscc"},
	0x2d: {name: "sdivx"},
	0x3c: {name: "save"},
	0x3d: {name: "restore"},
}

// arithmetic spells the half of format 3 that does not use memory.
func (s *speller) arithmetic() string {
	switch s.op3() {
	case opShiftLeft:
		return s.shift("sll", "")
	case opShiftRight:
		return s.shift("srl", "clruw")
	case opShiftSigned:
		return s.shift("sra", "signx")
	case opReadState:
		return s.readState()
	case opMoveOnCondition:
		return s.moveOnCondition()
	case opMoveOnRegister:
		return s.moveOnRegister()
	case opFloat1:
		return s.byOpf(floatOps[:])
	case opFloat2:
		return s.floatCompareOrMove()
	case opVIS:
		return s.visual()
	case opFused:
		return s.fused()
	case opTrap:
		return s.trap()
	}
	if s.hasReservedBits() {
		return ""
	}
	return s.withTwoSources()
}

// withTwoSources spells the instructions whose last 14 bits are just a register or an immediate.
func (s *speller) withTwoSources() string {
	const flushw = 0x81580000
	switch op3 := s.op3(); {
	case s.word == flushw:
		return "flushw"
	case op3 == opWriteState:
		return s.writeState()
	case op3 == opPopulation && s.rs1() == arch.NoReg:
		return join("popc", s.second(), s.result())
	case op3 == opJmpl:
		return s.jumpAndLink()
	case op3 == opReturn && s.rd() == arch.NoReg:
		return join(s.choose("return", "rett"), s.sum())
	case op3 == opFlush:
		return join("flush", s.choose(bracketed(s.sum()), s.sum()))
	}
	if text := s.synthetic(); text != "" {
		return text
	}
	form := plainOps[s.op3()]
	if form.name == "" {
		return ""
	}
	return join(s.choose(form.name, form.v8Name), s.first(), s.second(), s.result())
}

// shift is given the name that V9 has for a shift by g0, which only extends the low 32 bits.
func (s *speller) shift(name, extension string) string {
	const shiftsAllBits = 12
	countBits := 5
	if s.has(shiftsAllBits) {
		name += "x"
		if s.hasImmediate() {
			countBits = 6
		}
	}
	if s.bits(countBits, shiftsAllBits-countBits) != 0 {
		return ""
	}
	if s.hasImmediate() {
		return join(name, s.first(), number(int64(s.bits(0, countBits))), s.result())
	}
	onlyExtends := extension != "" && s.secondIsZero() && !s.has(shiftsAllBits)
	if onlyExtends && !s.isV8 {
		return s.unary(extension, s.first())
	}
	return join(name, s.first(), s.second(), s.result())
}

func (w word) moveOnCondition() string {
	codes := w.bits(18, 1)<<2 | w.bits(11, 2)
	if conditionCodes[codes] == "" {
		return ""
	}
	return join("mov"+conditionIn(codes, w.bits(14, 4)), conditionCodes[codes], w.secondOf(11), w.result())
}

func (w word) moveOnRegister() string {
	condition := registerMoveConditions[w.bits(10, 3)]
	if condition == "" {
		return ""
	}
	return join("movr"+condition, w.first(), w.secondOf(10), w.result())
}
