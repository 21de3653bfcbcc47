package lang

// TextArgument returns.
func (p *Process) TextArgument(caller Frame, n int) string { return "" }
