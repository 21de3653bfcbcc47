package cause

import (
	"slices"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/crash/role"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// DiagnoseZOS completes crash. storage and state, which is that at the original fault, are nil for a text.
func DiagnoseZOS(crash *report.Crash, frames []*report.Frame, storage *mvs.Storage, state *mvs.State) {
	fault, at := &crash.Fault, 0
	if crash.Original != nil {
		fault, at = &crash.Original.Fault, *crash.Original.Frame
	}
	crash.Kind, crash.Frame = abendKind(fault.Code, crash.Condition), role.Blame(frames, at)
	isWild := at+1 < len(frames) && frames[at].PC != nil && frames[at].Function == "" && frames[at].Module == ""
	switch {
	case isWild && slices.Contains([]string{"S0C1", "S0C4", "S0C6"}, fault.Code) && (state == nil || fault.Code != "S0C4" || !storage.Dumped(state.FailingInstruction()) && state.FaultPage == state.Address&^(pageSize-1)):
		crash.Kind = report.BadCall
		return
	case crash.Kind == report.BadAccess && fault.Address != nil && *fault.Address == 0:
		crash.Kind = report.NullDereference
	}
	if state == nil || !strings.HasPrefix(fault.Code, "S0C") {
		return
	}
	code := make([]byte, 6)
	for len(code) > 0 && storage.Read(code, state.FailingInstruction()) != nil {
		code = code[:len(code)-2]
	}
	s := newStop(all.ZOS, &arch.Context{Regs: state.Regs}, state.FailingInstruction(), code)
	s.mask, crash.Instruction = state.Mode.Address(^uint64(0)), s.shown
	u, ok := s.using(state.FaultPage, true)
	if uses := s.uses(); !state.HasFaultPage && len(uses) == 1 {
		u, ok = uses[0], true
	}
	if ok && fault.Code == "S0C4" && (state.HasFaultPage || len(s.Operands) == 1) {
		if fault.Address, fault.AddressIsPage = new(report.Address(max(u.addr, state.FaultPage))), false; s.blame(u) {
			crash.Kind = report.NullDereference
		}
	}
}

func abendKind(code, condition string) report.Kind {
	switch code {
	case "S0C1", "S0C2", "S0C3":
		return report.IllegalInstruction
	case "S0C4", "S0C5":
		return report.BadAccess
	case "S0C8", "S0C9", "S0CA", "S0CB", "S0CC", "S0CD", "S0CE", "S0CF":
		return report.Arithmetic
	case "U4042":
		return report.HeapCorruption
	}
	switch condition {
	case "CEE5207E":
		return report.Abort
	case "CEE0802C":
		return report.HeapCorruption
	}
	return report.OtherAbend
}
