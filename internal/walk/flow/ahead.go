package flow

import (
	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/cfi"
)

// path is one way onward from where reading began.
type path struct {
	pc    uint64
	state *state
}

// readAhead finds a frame without the function's start, from what the code does on its
// way to a return. The paths with the fewest calls count, since any call may not return.
func (a *Analyzer) readAhead(pc uint64, stopped bool) *Frame {
	const maxSteps = 4000
	r := reader{Analyzer: a, home: a.program.Extent(pc), seen: map[uint64]bool{}}
	if !r.begin(pc, stopped) {
		return nil
	}
	for r.found == nil && len(r.paths)+len(r.afterCalls) > 0 {
		if len(r.paths) == 0 {
			r.paths, r.afterCalls = r.afterCalls, nil
		}
		for len(r.paths) > 0 && len(r.seen) < maxSteps && a.allowance > 0 {
			next := r.paths[0]
			if r.paths = r.paths[1:]; !r.seen[next.pc] {
				r.seen[next.pc] = true
				r.step(next, a.decode(next.pc))
			}
		}
		if len(r.paths) > 0 {
			break
		}
	}
	if r.found == nil || r.disagree {
		return nil
	}
	if cfa := r.found.CFA; !stopped && cfa.Source == a.cpu.SP && (!canCallWith(a.cpu, cfa.Offset) || cfa.Offset == entryCFA(a.cpu)) {
		return nil // a call that does not return has led into the next function
	}
	return &Frame{Row: r.found, cpu: a.cpu}
}

type reader struct {
	*Analyzer
	home              core.Extent
	paths, afterCalls []path
	seen              map[uint64]bool
	found             *cfi.Row
	disagree          bool
}

func (r *reader) begin(pc uint64, stopped bool) bool {
	s := midwayState()
	if !stopped {
		call, ok := r.cpu.CallBefore(pc, r.program.Code)
		r.paths = []path{{pc, s.afterCall(r.cpu)}}
		return ok && r.continuesAfter(pc-max(call.Len, r.cpu.ReturnOffset), &call, r.home)
	}
	// In a delay slot, the transfer before it has yet to take effect.
	if previous := r.decode(pc - r.cpu.CodeAlign); previous != nil && previous.Delay != arch.NoDelay && previous.Flow != arch.Branch {
		rest := *previous
		rest.Effects, rest.Clobbers = nil, 0
		r.step(path{pc - previous.Len, s}, &rest)
	} else {
		r.paths = []path{{pc, s}}
	}
	return true
}

func (r *reader) step(at path, inst *arch.Inst) {
	if r.allowance--; inst == nil {
		return
	}
	taken, notTaken, isTailCall := r.transfer(at.pc, inst, at.state)
	next := r.next(at.pc, inst)
	switch {
	case taken == nil:
		return
	case isTailCall, inst.Flow == arch.Return:
		r.leave(taken, arch.NoReg)
	case inst.Flow == arch.Call:
		if returned, _ := r.returnFrom(inst, taken); r.continuesAfter(at.pc, inst, r.home) {
			r.afterCalls = append(r.afterCalls, path{next, returned})
		}
		return
	case inst.Flow == arch.JumpIndirect && inst.Cases == nil && taken.hasPopped(r.cpu):
		r.leave(taken, inst.Via.First())
	case inst.Direct && r.isOtherFunction(inst.Target, r.home):
		r.leave(taken, arch.NoReg)
	case inst.Direct:
		r.paths = append(r.paths, path{inst.Target, taken})
	}
	for _, target := range inst.Cases {
		r.paths = append(r.paths, path{target, taken})
	}
	if inst.FallsThrough() && !isTailCall && (!r.home.Contains(at.pc) || next < r.home.End) {
		r.paths = append(r.paths, path{next, notTaken})
	}
}

// hasPopped tells a tail call from a switch, by the frame that was taken down before it.
func (s *state) hasPopped(cpu *arch.Arch) bool {
	sp := s.regs[cpu.SP]
	if cpu.PushesArguments && sp.base == cpu.SP && !s.regs[cpu.Preserved.First()].loaded {
		return sp.offset > 0 && s.knowsOnlyUnchanged(cpu.Preserved) // else they may be a call's arguments
	}
	return s.windows < 0 || sp.loaded || sp.base == cpu.SP && sp.offset > 0 || sp.base == cpu.FP
}

func (s *state) knowsOnlyUnchanged(regs arch.RegSet) bool {
	for reg := range regs.All {
		if v := s.regs[reg]; !v.loaded && v != (value{base: reg}) {
			return false
		}
	}
	return true
}

func (r *reader) leave(s *state, via arch.Reg) {
	row := s.rowAtReturn(r.cpu, via)
	switch {
	case row == nil:
	case r.found == nil:
		r.found = row
	case row.CFA.Source == r.found.CFA.Source && row.CFA.Offset != r.found.CFA.Offset:
		r.disagree = true
	}
}

// rowAtReturn turns the state at a return into the row for where reading began; nil if it does not say enough.
func (s *state) rowAtReturn(cpu *arch.Arch, via arch.Reg) *cfi.Row {
	sp := s.regs[cpu.SP]
	if sp.loaded && cpu.SavesSP {
		sp = value{base: sp.base, offset: sp.offset - cpu.ReturnSlot - int64(cpu.WordSize)}
	}
	if sp.loaded || sp.base >= arch.MaxRegs || s.windows > 0 || sp.base == cpu.SP && sp.offset < 0 {
		return nil
	}
	cfa := sp.offset + entryCFA(cpu)
	ruleFor := func(v value) cfi.Rule {
		switch {
		case v.loaded && v.base == sp.base:
			return cfi.Rule{Kind: cfi.AtCFA, Offset: v.offset - cfa}
		case !v.loaded && v.offset == 0 && v.base < arch.MaxRegs:
			return cfi.Rule{Kind: cfi.RegOffset, Source: v.base}
		}
		return cfi.Rule{Kind: cfi.Undefined}
	}
	row := &cfi.Row{CFA: cfi.Rule{Kind: cfi.RegOffset, Source: sp.base, Offset: cfa}, WindowSaved: s.windows < 0}
	if cpu.Link == arch.NoReg {
		row.Return = cfi.Rule{Kind: cfi.AtCFA, Offset: cpu.ReturnSlot}
	} else if row.Return = ruleFor(s.regs[cpu.Link]); row.Return.Kind == cfi.Undefined && via != arch.NoReg {
		row.Return = ruleFor(s.regs[via])
	}
	if row.Return.Kind == cfi.Undefined {
		return nil
	}
	for reg := range cpu.Preserved.All {
		if v := s.regs[reg]; !row.WindowSaved && v != (value{base: reg}) {
			row.Saved = append(row.Saved, cfi.SavedReg{Reg: reg, Rule: ruleFor(v)})
		}
	}
	return row
}
