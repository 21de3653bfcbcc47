package flow

import (
	"bytes"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/leb128"
	"github.com/go-delve/delve/pkg/dwarf/op"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
)

// gcc can align the stack pointer before it builds a frame, as it does in every main on i386. It first copies the CFA
// to a register, and then saves that in the frame. Nothing says how far the frame lies from the CFA, so the analysis
// puts it at a made-up distance, which is beyond any real frame and never gets into a row.

// realignedAt is that distance.
const realignedAt = -1 << 30

// isRealigned reports whether an offset from the initial stack pointer lies in such a frame.
func isRealigned(offset int64) bool { return offset < realignedAt/2 }

func cfaValue(cpu *arch.Arch) value { return value{base: cpu.SP, offset: entryCFA(cpu)} }

// alignedSP returns the stack pointer once its low bits are cleared. It is tracked only if a register has the CFA.
func (s *state) alignedSP(cpu *arch.Arch) value {
	if s.midway || s.hasFramePointer(cpu) || !slices.Contains(s.regs[:], cfaValue(cpu)) {
		return unknown
	}
	return value{base: cpu.SP, offset: entryCFA(cpu) + realignedAt}
}

// realignedCFA returns the rule for the CFA of a frame that source points into. It is Undefined if the CFA is lost.
func (s *state) realignedCFA(cpu *arch.Arch, source arch.Reg) cfi.Rule {
	sp, spKnown := s.spOffset(cpu)
	for _, saved := range s.slots {
		isPopped := spKnown && saved.offset < sp
		if saved.holds == savedCFA && !isPopped {
			load := append(s.addressFrom(source, saved.offset), byte(op.DW_OP_deref))
			return cfi.Rule{Kind: cfi.ValueOfExpr, Source: source, Expr: load}
		}
	}
	if holder := slices.Index(s.regs[:], cfaValue(cpu)); holder >= 0 {
		return cfi.Rule{Kind: cfi.RegOffset, Source: arch.Reg(holder)}
	}
	return cfi.Rule{}
}

// hasLostCFA reports whether source points into a realigned frame that has no way back to the CFA.
func (s *state) hasLostCFA(cpu *arch.Arch, source arch.Reg) bool {
	return isRealigned(s.regs[source].offset) && s.realignedCFA(cpu, source).Kind == cfi.Undefined
}

// restateRealigned takes the made-up distance out of a row, by counting from the register that points into the frame.
func (s *state) restateRealigned(cpu *arch.Arch, row *cfi.Row) {
	source := row.CFA.Source
	inFrame := isRealigned(s.regs[source].offset)
	if inFrame {
		row.CFA = s.realignedCFA(cpu, source)
	}
	for i := range row.Saved {
		rule := &row.Saved[i].Rule
		switch {
		case rule.Kind != cfi.AtCFA || !isRealigned(rule.Offset):
		case inFrame:
			*rule = cfi.Rule{Kind: cfi.AtExpr, Expr: s.addressFrom(source, rule.Offset+entryCFA(cpu))}
		default:
			*rule = cfi.Rule{}
		}
	}
}

// addressFrom returns the DWARF expression for a slot's address, from a register that points into the same frame.
func (s *state) addressFrom(source arch.Reg, slotOffset int64) []byte {
	expression := bytes.NewBuffer([]byte{byte(op.DW_OP_breg0) + byte(source)})
	leb128.EncodeSigned(expression, slotOffset-s.regs[source].offset)
	return expression.Bytes()
}
