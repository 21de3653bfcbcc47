package sparc

import "corestack/internal/arch"

// The values of op2.
const (
	opIlltrap              = 0
	opBranchPredicted      = 1
	opBranch               = 2
	opBranchRegister       = 3
	opSethi                = 4
	opFloatBranchPredicted = 5
	opFloatBranch          = 6
)

func (w word) condition() word { return w.bits(25, 4) }

// branchOrSethi spells format 2.
func (s *speller) branchOrSethi() string {
	codes := s.bits(20, 2)
	switch s.bits(22, 3) {
	case opIlltrap:
		return s.illegal()
	case opSethi:
		return s.sethi()
	case opBranch:
		return join(s.branchName("b", &integerConditions), s.target(s.signed(22)))
	case opFloatBranch:
		return join(s.branchName("fb", &floatConditions), s.target(s.signed(22)))
	case opBranchPredicted:
		return s.predictedBranch(s.branchName("b", &integerConditions), conditionCodes[firstIntegerCodes+codes])
	case opFloatBranchPredicted:
		return s.predictedBranch(s.branchName("fb", &floatConditions), conditionCodes[codes])
	case opBranchRegister:
		if s.word&compareAndBranch != 0 {
			return s.comparingBranch()
		}
		return s.registerBranch()
	}
	return ""
}

func (s *speller) illegal() string {
	if s.rd() != arch.NoReg {
		return ""
	}
	return join(s.choose("illtrap", "unimp"), hex(uint32(s.signed(22))))
}

func (w word) sethi() string {
	value := uint32(w << 10)
	if value == 0 && w.rd() == arch.NoReg {
		return "nop"
	}
	return join("sethi", "%hi("+hex(value)+")", w.result())
}

func (w word) branchName(stem string, conditions *[16]string) string {
	const always = 8
	if w.condition() == always {
		return stem + w.annulment()
	}
	return stem + conditions[w.condition()] + w.annulment()
}

func (w word) annulment() string {
	const annuls = 29
	if w.has(annuls) {
		return ",a"
	}
	return ""
}

// prediction is written only for a branch that is expected not to be taken.
func (w word) prediction() string {
	const expectsTaken = 19
	if w.has(expectsTaken) {
		return ""
	}
	return ",pn"
}

func (s *speller) predictedBranch(name, codes string) string {
	if codes == "" {
		return ""
	}
	target := s.target(s.signed(19))
	name += s.prediction()
	if name == "bn" && codes == "%xcc" {
		return join("iprefetch", target)
	}
	return join(name, codes, target)
}

func (s *speller) registerBranch() string {
	condition := registerBranchConditions[s.bits(25, 3)]
	if condition == "" {
		return ""
	}
	return join("br"+condition+s.annulment()+s.prediction(), s.first(), s.target(s.registerDisplacement()))
}

// comparingBranch spells CBcond. Like objdump, it shows the five bits of an immediate without their sign.
func (s *speller) comparingBranch() string {
	const comparesAllBits = 21
	if s.bits(25, 3) == 0 {
		return "" // it has no "never" and no "always"
	}
	name := "cwb"
	if s.has(comparesAllBits) {
		name = "cxb"
	}
	second := s.second()
	if s.hasImmediate() {
		second = number(int64(s.bits(0, 5)))
	}
	condition := s.bits(29, 1)<<3 | s.bits(25, 3)
	return join(name+integerConditions[condition], s.first(), second, s.target(s.shortDisplacement()))
}

func (w word) jumpAndLink() string {
	const pastDelaySlot = 8
	_, offset := w.operand()
	discardsLink := w.rd() == arch.NoReg
	switch {
	case w.rd() == o7:
		return join("call", w.sum())
	case !discardsLink:
		return join("jmpl", w.sum(), w.result())
	case w.rs1() == i7 && offset == pastDelaySlot:
		return "ret"
	case w.rs1() == o7 && offset == pastDelaySlot:
		return "retl"
	}
	return join("jmp", w.sum())
}

func (w word) trap() string {
	const testsXCC = 12
	setsReservedBits := w.bits(8, 4) != 0 || !w.hasImmediate() && w.bits(5, 3) != 0
	if setsReservedBits {
		return ""
	}
	name := "t" + integerConditions[w.condition()]
	operand := (w &^ (1 << testsXCC)).trapNumber()
	if w.has(testsXCC) {
		return join(name, "%xcc", operand)
	}
	return join(name, operand)
}

// trapNumber differs from an address in that an immediate zero is written out.
func (w word) trapNumber() string {
	switch {
	case !w.hasImmediate():
		return w.sum()
	case w.rs1() == arch.NoReg:
		return w.second()
	}
	return w.first() + " + " + w.second()
}
