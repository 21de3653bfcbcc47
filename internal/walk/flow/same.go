package flow

// InSameFunction reports whether the function whose call returns to pc is known to hold addr too.
func (a *Analyzer) InSameFunction(pc, addr uint64) bool {
	if !a.cpu.CanAnalyze() {
		return false
	}
	granted := a.beginQuery()
	defer a.endQuery(granted)

	for f := range a.candidates(query{pc: pc}.address(a.cpu)) {
		if f.inCall[pc] != nil {
			return f.contains(a.cpu, addr)
		}
	}
	return false
}
