package sparc

import "corestack/internal/arch"

// synthetic returns the assembler's shorthand for an integer instruction, where objdump prefers one.
func (w word) synthetic() string {
	_, immediate := w.operand()
	stepsByOne := immediate == 1 && w.rs1() == w.rd()
	discardsResult := w.rd() == arch.NoReg
	firstIsZero := w.rs1() == arch.NoReg
	hasNoOperands := discardsResult && firstIsZero && w.secondIsZero()

	switch op3 := w.op3(); {
	case op3 == opOr:
		return w.move()
	case op3 == opAdd && stepsByOne:
		return join("inc", w.result())
	case op3 == opAddCC && stepsByOne:
		return join("inccc", w.result())
	case op3 == opSub && stepsByOne:
		return join("dec", w.result())
	case op3 == opSubCC && stepsByOne:
		return join("deccc", w.result())
	case op3 == opSub && firstIsZero && !w.hasImmediate():
		return w.unary("neg", w.second())
	case op3 == opSubCC && discardsResult:
		return join("cmp", w.first(), w.second())
	case op3 == opAndCC && discardsResult:
		return w.bitTest()
	case op3 == opOrCC && discardsResult:
		return w.test()
	case op3 == opSave && hasNoOperands && !w.hasImmediate():
		return "save"
	case op3 == opRestore && hasNoOperands:
		return "restore"
	}
	return ""
}

// move is for an "or" with zero.
func (w word) move() string {
	firstIsZero := w.rs1() == arch.NoReg
	// A copy of g0 into another register stays a mov.
	isCopy := !w.hasImmediate() && w.rd() != arch.NoReg
	switch {
	case firstIsZero && w.secondIsZero() && !isCopy:
		return join("clr", w.result())
	case firstIsZero:
		return join("mov", w.second(), w.result())
	case w.secondIsZero():
		return join("mov", w.first(), w.result())
	}
	return ""
}

func (w word) bitTest() string {
	if w.hasImmediate() {
		return join("btst", w.second(), w.first())
	}
	return join("btst", w.first(), w.second())
}

func (w word) test() string {
	switch {
	case w.secondIsZero():
		return join("tst", w.first())
	case w.rs1() == arch.NoReg && !w.hasImmediate():
		return join("tst", w.second())
	}
	return ""
}

// unary names a register once if it is both the source and the result.
func (w word) unary(name, source string) string {
	if source == w.result() {
		return join(name, source)
	}
	return join(name, source, w.result())
}
