package lang

import (
	"corestack/internal/core"
	"corestack/internal/report"
	"corestack/internal/symbolize"
)

// AddScriptFrames lets each interpreter add its frames to a thread's stack. The arguments are as in Runtime.
func (r *Runtimes) AddScriptFrames(stack *symbolize.Stack, memory func() []core.Mapping) {
	for _, runtime := range r.all {
		if runtime.AddScriptFrames != nil {
			runtime.AddScriptFrames(stack, memory)
		}
	}
}

// partOfScript asks only the runtimes that judge such frames. To the others a script's abort or main would be C's.
func (r *Runtimes) partOfScript(frame *report.Frame) (part Part) {
	for _, runtime := range r.all {
		if runtime.PartOfScript != nil {
			part.add(runtime.PartOfScript(frame))
		}
	}
	return part
}

// Warnings returns those of all runtimes.
func (r *Runtimes) Warnings() (warnings []report.Warning) {
	for _, runtime := range r.all {
		if runtime.Warnings != nil {
			warnings = append(warnings, runtime.Warnings()...)
		}
	}
	return warnings
}
