package zos

import (
	"iter"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/le"
	"corestack/internal/report"
	"corestack/internal/walk/dsa"
)

// firstWithoutCode returns the first frame whose code was not dumped, or -1. A wild address never had any.
func (a *analysis) firstWithoutCode(stack *dsa.Stack) int {
	return slices.IndexFunc(stack.Frames, func(frame dsa.Frame) bool {
		if !frame.HasPC || frame.Routine != nil || a.space.Storage.Dumped(frame.Place()) {
			return false
		}
		isCaller := frame.Method == report.ByChain || frame.Method == report.ByPrologue
		return isCaller || a.space.Modules.At(frame.Place()) != nil
	})
}

func (a *analysis) storageWarnings(stack *dsa.Stack) (warnings []report.Warning) {
	i := a.firstWithoutCode(stack)
	if i >= 0 {
		warnings = append(warnings, report.MissingCode.Warn(
			"the code at %#x is not in the dump, so frame %d has no name; add LPA and RGN to SDATA", stack.Frames[i].PC, i))
	}
	lacksStorage := i >= 0 || stack.Stop == report.UnreadableMemory
	if lacksStorage && a.space.InParts && !a.space.Truncated {
		warnings = append(warnings, report.MissingPart.Warn("the dump comes in parts, and storage is missing; check whether it has a further part"))
	}
	return warnings
}

func loadModules(space *core.AddressSpace) []report.Module {
	modules := make([]report.Module, len(space.Modules))
	for i, m := range space.Modules {
		// The code comes from the dump itself.
		modules[i] = report.Module{Name: m.Name, Path: m.Path, Address: report.Address(m.Start), Size: m.End - m.Start, Match: report.Verified}
		if !space.Storage.Dumped(m.Start) {
			modules[i].Match = report.Missing
		}
		modules[i].File = m.File
		if m.IsUnproved {
			modules[i].Match = report.Unverified
		} else if m.File != "" {
			modules[i].Match = report.Verified
		}
	}
	return modules
}

// TaskStacks yields the storage of every task's frames.
func TaskStacks(space *core.AddressSpace) iter.Seq2[*core.Task, core.Mapping] {
	walker := dsa.New(space, le.NewCode(space.Code))
	return func(yield func(*core.Task, core.Mapping) bool) {
		for _, task := range space.Tasks {
			var calleeDSA uint64
			for _, frame := range walker.Walk(task).Frames {
				if frame.DSA != 0 && !yield(task, storageOf(frame, calleeDSA)) {
					return
				}
				calleeDSA = frame.DSA
			}
		}
	}
}

// storageOf reaches from a frame's DSA to its callee's, unless those are so far apart that they lie in different segments.
func storageOf(frame dsa.Frame, calleeDSA uint64) core.Mapping {
	const largestSaveArea, largestFrame = 144, 1 << 20
	low, high := min(calleeDSA, frame.DSA), max(calleeDSA, frame.DSA)
	if calleeDSA == 0 || high-low >= largestFrame {
		low, high = frame.DSA, frame.DSA
	}
	if frame.Format == report.Down {
		high += dsa.StackBias
	}
	return core.Mapping{Start: low, End: high + largestSaveArea}
}
