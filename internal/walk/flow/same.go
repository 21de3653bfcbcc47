package flow

// InSameFunction reports whether one function is known to make the calls that return to both addresses.
func (a *Analyzer) InSameFunction(first, second uint64) bool {
	if !a.cpu.CanAnalyze() {
		return false
	}
	granted := a.beginQuery()
	defer a.endQuery(granted)

	for f := range a.candidates(query{pc: first}.address()) {
		if f.inCall[first] != nil {
			return f.inCall[second] != nil
		}
	}
	return false
}
