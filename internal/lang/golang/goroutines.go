package golang

import (
	"slices"
	"strconv"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// maxWalkedFrames bounds the frames of all goroutines together.
const maxWalkedFrames = 8_000_000

// lister gives each goroutine its state and its frames.
type lister struct {
	runtime
	goroutines []lang.Goroutine
	warnings   []report.Warning
	walked     int

	// These are worked out once for each distinct pc and stack.
	followsCall map[uint64]bool
	isSystem    map[*symbolize.Stack]bool
}

func (r runtime) goroutines() ([]lang.Goroutine, []report.Warning) {
	modules := r.modules()
	if len(modules) == 0 {
		return nil, nil
	}
	l := lister{runtime: r, followsCall: map[uint64]bool{}, isSystem: map[*symbolize.Stack]bool{}}
	// A plugin has none of its own.
	withList := slices.DeleteFunc(slices.Clone(modules), func(m *module.Module) bool { return r.listOf(m) == nil })
	if len(withList) == 0 {
		l.warn(report.UnknownLayout, "the goroutines of %s are not shown: the dump lacks their list, or it is not one of Go 1.18 to 1.27", modules[0].Name)
	}
	for _, m := range withList {
		l.addModule(m, r.listOf(m))
	}
	return l.goroutines, l.warnings
}

func (l *lister) warn(code report.WarningCode, format string, args ...any) {
	l.warnings = append(l.warnings, code.Warn(format, args...))
}

func (l *lister) addModule(m *module.Module, all *list) {
	if all.length > maxRecords {
		l.warn(report.LimitReached, "only the first %d of the %d entries in the list of goroutines are read", maxRecords, all.length)
	}
	if all.damaged > 0 {
		l.warn(report.DamagedDump, "goroutines may be missing, since %d of the %d entries in their list are damaged or not in the dump", all.damaged, all.length)
	}
	reasons := l.waitReasonsOf(m, all.live)
	places := l.placesOnThreads(all)
	l.goroutines = slices.Grow(l.goroutines, len(all.live))
	for i, g := range all.live {
		if l.walked > maxWalkedFrames {
			l.warn(report.LimitReached, "%d goroutines are left out, as those before them have more than %d frames", len(all.live)-i, maxWalkedFrames)
			break
		}
		listed := l.withFrames(g, places[g.record])
		listed.ID = report.GoroutineID(strconv.FormatUint(g.id, 10))
		listed.State = reasons.stateOf(g)
		l.goroutines = append(l.goroutines, listed)
	}
}

// placeOnThread is where a goroutine's frames start in those of its thread.
type placeOnThread struct {
	thread report.ThreadID
	index  int
	stack  *symbolize.Stack
	first  int
}

// placesOnThreads finds, by record, the goroutines that a thread works for. That thread has a frame in the goroutine's stack.
func (r runtime) placesOnThreads(all *list) map[uint64]placeOnThread {
	places := map[uint64]placeOnThread{}
	wanted := 0
	for _, g := range all.live {
		if g.isOnThread() {
			wanted++
		}
	}
	for i := 0; i < len(r.Dump.Threads) && len(places) < wanted; i++ {
		thread := r.Thread(i)
		for _, frame := range thread.Frames {
			if g, ok := all.owner(frame.SP); ok && g.isOnThread() && frame.Trust != report.Guessed {
				places[g.record] = placeOnThread{thread: r.Dump.Threads[i].ReportID(), index: i, stack: thread.Stack, first: frame.Index}
				break
			}
		}
	}
	return places
}

func (g goroutine) isOnThread() bool { return g.status == running || g.status == inSyscall }

// withFrames takes those of a running goroutine from its thread, since what its record holds is stale.
func (l *lister) withFrames(g goroutine, place placeOnThread) (listed lang.Goroutine) {
	listed.Thread = place.thread
	listed.ThreadIndex = place.index
	if g.status == running {
		listed.Stack = place.stack
		listed.First = place.first
	} else if context, ok := l.savedContext(g); ok {
		var walked int
		listed.Stack, walked = l.ParkedStack(&core.Thread{Context: context, Overshoot: l.overshoot(context.PC)})
		l.walked += walked
	}
	if listed.Stack == nil {
		listed.Stop = report.NoUnwindRule
		listed.StopDetail = "neither a thread nor the goroutine's record shows where it is"
		return listed
	}
	listed.Frames = listed.Stack.Frames[listed.First:]
	listed.Stop = listed.Stack.Physical.Stop
	listed.StopDetail = listed.Stack.Physical.Detail
	if g.status == running && len(listed.Frames) > lang.MaxGoroutineFrames {
		listed.Frames = listed.Frames[:lang.MaxGoroutineFrames]
		listed.Stop = report.Limit
		listed.StopDetail = report.TooManyFrames(lang.MaxGoroutineFrames).Error()
	}
	if _, isKnown := l.isSystem[listed.Stack]; !isKnown {
		l.isSystem[listed.Stack] = listed.Stop == report.Outermost && l.areRuntimesOwn(listed.Frames)
	}
	listed.System = l.isSystem[listed.Stack]
	return listed
}

// areRuntimesOwn reports whether a goroutine's frames hold no other code, and are not the main one's.
func (r runtime) areRuntimesOwn(frames []*report.Frame) bool {
	isOthers := func(frame *report.Frame) bool { return frame.Function == "runtime.main" || !r.partOf(frame).IsLibrary }
	return !slices.ContainsFunc(frames, isOthers)
}

// overshoot is how far a saved pc lies past the instruction to name it by. Most are return addresses.
func (l *lister) overshoot(pc uint64) uint64 {
	if _, isKnown := l.followsCall[pc]; !isKnown {
		_, isAfterCall := l.CPU.CallBefore(pc, l.Modules.Code)
		hasNotStarted := l.Modules.Extent(pc).Start == pc
		l.followsCall[pc] = isAfterCall && !hasNotStarted
	}
	if l.followsCall[pc] {
		return l.CPU.CodeAlign
	}
	return 0
}

// savedContext returns where a goroutine that is not running will go on.
func (r runtime) savedContext(g goroutine) (context arch.Context, ok bool) {
	switch g.status {
	case copyStack:
		return context, false // its record and its frames disagree meanwhile
	case inSyscall:
		// Of the two places, only the right one has an address in the stack and then one in code.
		for _, word := range []int{gSyscallSP, gSyscallSP + 1} {
			sp := r.Words.Field(g.record, word)
			context.PC = r.Words.Field(g.record, word+1)
			if g.stack.Contains(sp) && !r.Modules.NotCode(context.PC) {
				context.Regs.Set(r.CPU.SP, sp)
				return context, true
			}
		}
		return context, false
	}
	context = r.scheduledContext(g.record)
	return context, g.stack.Contains(context.Regs.Value[r.CPU.SP]) && !r.Modules.NotCode(context.PC)
}

// scheduledContext reads g.sched.
func (r runtime) scheduledContext(g uint64) (context arch.Context) {
	context.PC = r.Words.Field(g, gSavedPC)
	context.Regs.Set(r.CPU.SP, r.Words.Field(g, gSavedSP))
	if r.CPU.Link != arch.NoReg {
		link := r.Words.Field(g, gSavedLink)
		if r.Modules.NotCode(link) {
			link = r.Words.Field(g, gSavedLink+1)
		}
		context.Regs.Set(r.CPU.Link, link)
	}
	return context
}
