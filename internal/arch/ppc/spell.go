package ppc

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/ppc64/ppc64asm"

	"corestack/internal/arch"
)

// The primary opcodes whose forms are told apart here.
const (
	conditionalBranches = 16
	registerBranches    = 19
	indexedForms        = 31
)

// endInOption have a last operand that is left out when it is zero.
var endInOption = []ppc64asm.Op{ppc64asm.SC, ppc64asm.DCBF, ppc64asm.DCBT, ppc64asm.DCBTST, ppc64asm.MTFSF}

// spell mends ppc64asm's text where it misleads, and adds objdump's commonest shorthands.
func (d decoder) spell(raw ppc64asm.Inst, pc uint64) (spelling arch.Spelling) {
	raw = withoutOldHint(raw)
	spelling.Len = uint64(raw.Len)
	if isInvalidForm(raw) {
		return spelling
	}
	spelling.Text = shorthand(raw)
	if spelling.Text != "" {
		return spelling
	}

	name, rest, _ := strings.Cut(ppc64asm.GNUSyntax(raw, pc), " ")
	if name == ".quad" { // a prefixed instruction whose fields contradict each other
		return spelling
	}
	texts := strings.Split(rest, ",")
	for _, arg := range raw.Args {
		switch arg := arg.(type) {
		case ppc64asm.PCRel:
			texts[len(texts)-1] = spelling.RefersTo((pc + uint64(arg)) & d.WordMask())
		case ppc64asm.Label:
			texts[len(texts)-1] = spelling.RefersTo(uint64(int32(arg)) & d.WordMask())
		}
	}
	// Other comparisons may leave out cr0, but not these.
	if (raw.Op == ppc64asm.CMPRB || raw.Op == ppc64asm.CMPEQB) && raw.Args[0] == ppc64asm.CR0 {
		texts = append([]string{"cr0"}, texts...)
	}
	if offset, ok := offsetFromPC(raw); ok {
		spelling.RefersTo((pc + uint64(offset)) & d.WordMask())
	}
	if at, ok := optionalBase(raw); ok && texts[at] == "r0" {
		texts[at] = "0"
	}
	if last := len(texts) - 1; slices.Contains(endInOption, raw.Op) && texts[last] == "0" {
		texts = texts[:last]
	}
	spelling.Text = strings.TrimSpace(name + " " + strings.Join(texts, ","))
	return spelling
}

// isInvalidForm knows the operands that the architecture forbids, and that a word of a table among the code can seem to have.
func isInvalidForm(raw ppc64asm.Inst) bool {
	// A pair of registers starts at an even one. These are the lowest bits of the three fields.
	const firstIsOdd, secondIsOdd, thirdIsOdd = 1 << 21, 1 << 16, 1 << 11
	switch raw.Op {
	case ppc64asm.LQ, ppc64asm.STQ, ppc64asm.LFDP, ppc64asm.STFDP:
		return raw.Enc&firstIsOdd != 0
	case ppc64asm.DCMPUQ, ppc64asm.DCMPOQ:
		return raw.Enc&(secondIsOdd|thirdIsOdd) != 0
	}
	name := raw.Op.String()
	_, hasOffset := raw.Args[1].(ppc64asm.Offset)
	if updatesBase := hasOffset && strings.HasSuffix(name, "u"); !updatesBase {
		return false
	}
	from := base(raw.Args[2])
	loadsIntoBase := strings.HasPrefix(name, "l") && general(raw.Args[0]) == from
	return from == arch.NoReg || loadsIntoBase
}

// withoutOldHint is for the hint that branches had before version 2 of the architecture, which ppc64asm writes as a
// question mark. Like objdump, it keeps only that of a branch through a register, in today's form.
func withoutOldHint(raw ppc64asm.Inst) ppc64asm.Inst {
	const kindMask, onCondition, onCounter = 0x14, 0x04, 0x10
	const oldHint = 1
	opcode := raw.Enc >> 26
	mayBeBranch := opcode == conditionalBranches || opcode == registerBranches
	if !mayBeBranch || !strings.HasPrefix(raw.Op.String(), "bc") {
		return raw
	}
	options := raw.Args[0].(ppc64asm.Imm)
	var hasHint ppc64asm.Imm
	switch options & kindMask {
	case onCondition:
		hasHint = 0x02
	case onCounter:
		hasHint = 0x08
	default:
		return raw
	}
	if options&(hasHint|oldHint) != oldHint {
		return raw
	}
	if opcode == registerBranches {
		raw.Args[0] = options | hasHint // likely taken
	} else {
		raw.Args[0] = options &^ oldHint
	}
	return raw
}

// offsetFromPC is for the prefixed loads, stores and adds that count from their own address.
func offsetFromPC(raw ppc64asm.Inst) (int64, bool) {
	const kindMask, relative = 0xfd900000, 0x04100000
	const unusedBits = 64 - 34
	offset := int64(raw.Enc)<<16 | int64(uint16(raw.SuffixEnc))
	return offset << unusedBits >> unusedBits, raw.Enc&kindMask == relative
}

// optionalBase returns which operand of an indexed access is the base, for which register 0 stands for zero.
func optionalBase(raw ppc64asm.Inst) (at int, ok bool) {
	name := raw.Op.String()
	switch {
	case raw.Enc>>26 != indexedForms:
		return 0, false
	case strings.HasPrefix(name, "dcb"), name == "icbi":
		return 0, true
	}
	return 1, strings.HasPrefix(name, "l") || strings.HasPrefix(name, "st")
}

// shorthand returns nothing for an instruction that has none.
func shorthand(raw ppc64asm.Inst) string {
	name, records := strings.CutSuffix(raw.Op.String(), ".")
	short, count := "", -1
	switch name {
	case "or":
		if raw.Args[1] == raw.Args[2] {
			short = "mr"
		}
	case "nor":
		if raw.Args[1] == raw.Args[2] {
			short = "not"
		}
	case "rlwinm":
		short, count = rotation("w", 32, constant(raw.Args[2]), constant(raw.Args[3]), constant(raw.Args[4]))
	case "rldicl":
		short, count = rotation("d", 64, constant(raw.Args[2]), constant(raw.Args[3]), 63)
	case "rldicr":
		short, count = rotation("d", 64, constant(raw.Args[2]), 0, constant(raw.Args[3]))
	}
	if short == "" {
		return ""
	}
	if records {
		short += "."
	}
	text := fmt.Sprintf("%s %v,%v", short, raw.Args[0], raw.Args[1])
	if count >= 0 {
		text += fmt.Sprint(",", count)
	}
	return text
}

// rotation names a rotation to the left that keeps the bits from first to last, where bit 0 is the highest.
func rotation(size string, width, by, first, last int64) (name string, count int) {
	keepsTop := first == 0
	keepsBottom := last == width-1
	switch {
	case keepsTop && keepsBottom:
		return "rotl" + size + "i", int(by)
	case keepsBottom && by == 0:
		return "clrl" + size + "i", int(first)
	case keepsTop && by == 0:
		return "clrr" + size + "i", int(width - 1 - last)
	case keepsBottom && by == width-first:
		return "sr" + size + "i", int(first)
	case keepsTop && by == width-1-last:
		return "sl" + size + "i", int(by)
	}
	return "", 0
}
