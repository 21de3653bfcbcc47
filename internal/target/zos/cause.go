package zos

import (
	"cmp"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/cause"
	"corestack/internal/format/mvs"
	"corestack/internal/lang/langenv"
	"corestack/internal/report"
	"corestack/internal/role"
)

// The abends of the program checks that a wild branch can end in.
const (
	operationException     = "S0C1"
	protectionException    = "S0C4"
	specificationException = "S0C6"
)

// Diagnose completes crash. storage and state, which is that at the original fault, are nil for a text.
func Diagnose(crash *report.Crash, frames []*report.Frame, judge role.Judge, storage *mvs.Storage, state *mvs.State) {
	_, at := crash.First()
	fault := &crash.Fault
	if crash.Original != nil {
		fault = &crash.Original.Fault
	}
	crash.Kind = cmp.Or(kindOfCheck(fault.Code), langenv.KindOf(fault.Code, crash.Condition), report.OtherAbend)
	crash.Frame = judge.Blame(frames, at)

	hasCaller := at+1 < len(frames)
	if hasCaller && isNowhere(frames[at]) && isFetchFailure(fault.Code, storage, state) {
		crash.Kind = report.BadCall
		return
	}
	if crash.Kind == report.BadAccess && fault.Address != nil && *fault.Address == 0 {
		crash.Kind = report.NullDereference
	}
	if isProgramCheck := strings.HasPrefix(fault.Code, "S0C"); isProgramCheck && state != nil {
		explainInstruction(crash, fault, storage, state)
	}
}

func kindOfCheck(abend string) report.Kind {
	switch abend {
	case operationException, "S0C2", "S0C3":
		return report.IllegalInstruction
	case protectionException, "S0C5":
		return report.BadAccess
	case "S0C8", "S0C9", "S0CA", "S0CB", "S0CC", "S0CD", "S0CE", "S0CF":
		return report.Arithmetic
	}
	return ""
}

func isNowhere(frame *report.Frame) bool {
	return frame.PC != nil && frame.Function == "" && frame.Module == ""
}

// isFetchFailure reports whether an abend can come from running what is no code.
func isFetchFailure(abend string, storage *mvs.Storage, state *mvs.State) bool {
	if abend == protectionException && state != nil {
		isOwnPage := state.FaultPage == state.Address&^(mvs.PageSize-1)
		return !storage.Dumped(state.FailingInstruction()) && isOwnPage
	}
	return abend == operationException || abend == protectionException || abend == specificationException
}

// withoutStalePage drops a fault's page that may be of an earlier one, unless the failing instruction lies in it or uses it.
func withoutStalePage(state *mvs.State, storage *mvs.Storage) *mvs.State {
	if state == nil || !state.FaultPageMayBeStale {
		return state
	}
	isOwnPage := state.FaultPage == state.Address&^(mvs.PageSize-1)
	_, isUsed := failingInstruction(storage, state).AccessOf(state.FaultPage, true)
	if isOwnPage || isUsed {
		return state
	}
	return &mvs.State{PSW: state.PSW, Regs: state.Regs, Interruption: state.Interruption}
}

func failingInstruction(storage *mvs.Storage, state *mvs.State) *cause.Instruction {
	addr := state.FailingInstruction()
	instruction := cause.NewInstruction(all.ZOS, &arch.Context{Regs: state.Regs}, addr, codeAt(storage, addr))
	instruction.AddressMask = state.Mode.Address(^uint64(0))
	return instruction
}

// explainInstruction shows the instruction and its operands, and takes the exact address from it.
func explainInstruction(crash *report.Crash, fault *report.Fault, storage *mvs.Storage, state *mvs.State) {
	instruction := failingInstruction(storage, state)
	crash.Instruction = instruction.Shown
	if !state.UsesOtherSpaces {
		addr := state.FailingInstruction()
		AddOperands(crash, FailedInstruction{Address: addr, Code: codeAt(storage, addr), Regs: state.Regs, Mode: state.Mode}, storage)
	}
	if fault.Code != protectionException {
		return
	}

	access, isFound := instruction.AccessOf(state.FaultPage, true)
	if !state.HasFaultPage {
		// With no page to choose by, there must be only one operand.
		accesses := instruction.Accesses()
		isFound = len(instruction.Operands) == 1 && len(accesses) == 1
		if isFound {
			access = accesses[0]
		}
	}
	if !isFound {
		return
	}
	fault.Address = new(report.Address(max(access.At, state.FaultPage)))
	fault.AddressIsPage = false
	if instruction.Blame(access) {
		crash.Kind = report.NullDereference
	}
}
