package flow

import (
	"corestack/internal/arch"
	"corestack/internal/format/cfi"
)

// row states how to reach the caller from this state; nil if the state does not say.
func (s *state) row(cpu *arch.Arch) *cfi.Row {
	if s == nil || s.windows == lostWindows {
		return nil
	}
	// The CFA's distance from the entry stack pointer, and the value to return to.
	cfa, returnAddress := cpu.CFAOffset, cpu.Link
	if cpu.Link == arch.NoReg {
		cfa, returnAddress = cfa+int64(cpu.WordSize), pushedReturn
	}
	anchor, ok := s.anchor(cpu)
	if !ok {
		return nil
	}
	row := &cfi.Row{
		CFA:         cfi.Rule{Kind: cfi.RegOffset, Source: anchor, Offset: cfa - s.regs[anchor].offset},
		Return:      s.whereabouts(returnAddress, cfa),
		WindowSaved: s.windows > 0,
	}
	if row.Return.Kind == cfi.Undefined {
		return nil
	}
	for reg := range arch.Reg(arch.MaxRegs) {
		if !cpu.Preserved.Has(reg) || row.WindowSaved {
			continue
		}
		if rule := s.whereabouts(reg, cfa); rule.Kind != cfi.RegOffset || rule.Source != reg {
			row.Saved = append(row.Saved, cfi.SavedReg{Reg: reg, Rule: rule})
		}
	}
	return row
}

// anchor picks a register at a known distance from the entry stack pointer.
func (s *state) anchor(cpu *arch.Arch) (arch.Reg, bool) {
	for _, choice := range []arch.RegSet{arch.SetOf(cpu.FP), arch.SetOf(cpu.SP), cpu.Preserved} {
		for reg, v := range s.regs {
			if choice.Has(arch.Reg(reg)) && v.base == cpu.SP {
				return arch.Reg(reg), true
			}
		}
	}
	return arch.NoReg, false
}

// whereabouts says where the entry value of wanted is now.
func (s *state) whereabouts(wanted arch.Reg, cfa int64) cfi.Rule {
	for _, saved := range s.slots {
		if saved.holds == wanted {
			return cfi.Rule{Kind: cfi.AtCFA, Offset: saved.offset - cfa}
		}
	}
	rule := cfi.Rule{Kind: cfi.Undefined}
	for reg, v := range s.regs {
		if v == (value{base: wanted}) && (rule.Kind == cfi.Undefined || arch.Reg(reg) == wanted) {
			rule = cfi.Rule{Kind: cfi.RegOffset, Source: arch.Reg(reg)}
		}
	}
	return rule
}
