package langtest

import (
	"corestack/internal/core"
	"corestack/internal/lang/all"
	"corestack/internal/report"
	"corestack/internal/symbolize"
	"corestack/internal/walk"
)

// LastVariable adds one that takes the rest of the image's data, and returns its address.
func (m *Image) LastVariable(name string) uint64 {
	m.Variable(name, 0)
	return m.variableAt(len(m.variables) - 1)
}

// WithScripts returns the stack of these frames, once the runtimes have added those of their scripts. change, unless nil, may alter the walk first.
func (p *Process) WithScripts(change func(*walk.Stack), frames ...Frame) (*symbolize.Stack, []report.Warning) {
	physical := p.walk(frames)
	if change != nil {
		change(&physical)
	}
	process := p.Open()
	names := symbolize.NewNames(process.Modules, true)
	names.Add(physical)
	stack := names.Stack(physical, len(frames))

	var memory []core.Mapping
	for _, frame := range physical.Activations {
		memory = append(memory, core.Mapping{Start: frame.SP, End: frame.CFA})
	}
	last := &memory[len(memory)-1]
	last.End = last.Start // as in a walk, where only a caller shows a frame's end
	runtimes := all.Runtimes(process)
	runtimes.AddScriptFrames(stack, func() []core.Mapping { return memory })
	return stack, runtimes.Warnings()
}
