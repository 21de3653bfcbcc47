package golang

import (
	"corestack/internal/arch"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// leaveClock goes back from a function that has moved to the thread's stack to call the vDSO, where a busy loop is often caught.
// Meanwhile the thread's record has its caller, in vdsoSP and vdsoPC. Their place varies, but no other pc there follows a call of it.
func (r runtime) leaveClock(f function, addr, sp uint64, regs *arch.Regs) (walk.SavedContext, error) {
	const searchedWords = 512
	thread := r.threadRecord(addr, sp, regs)
	for word := 0; thread != 0 && word < searchedWords; word++ {
		pc := r.Words.Field(thread, word+1)
		if r.Modules.At(pc) != r.Modules.At(addr) {
			continue
		}
		call, isFound := r.CPU.CallBefore(pc, r.Modules.Code)
		if !isFound || !call.Direct {
			continue
		}
		if callee, _ := r.functionAt(call.Target); callee.name == f.name {
			saved := walk.SavedContext{IsReturn: true}
			saved.PC = pc
			saved.Regs.Set(r.CPU.SP, r.Words.Field(thread, word))
			return saved, nil
		}
	}
	return walk.SavedContext{}, report.NoUnwindRule.Because("the Go runtime reads the clock here, and has not noted for which caller")
}
