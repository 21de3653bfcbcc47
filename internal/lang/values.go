package lang

import (
	"errors"

	"corestack/internal/core"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize/values"
)

// With the methods in this file, Runtimes is a values.Runtimes.

// ContentsOf returns the first runtime's answer.
func (r *Runtimes) ContentsOf(v values.Value, limit uint64) (values.Contents, error) {
	for i := range r.all {
		contentsOf := r.all[i].ContentsOf
		if contentsOf == nil {
			continue
		}
		if contents, err := contentsOf(v, limit); contents != nil || err != nil {
			return contents, err
		}
	}
	return nil, nil
}

// ThreadLocalBlock returns the first runtime's answer.
func (r *Runtimes) ThreadLocalBlock(thread *core.Thread, m *module.Module) (uint64, error) {
	for _, runtime := range r.all {
		if runtime.ThreadLocalBlock != nil {
			return runtime.ThreadLocalBlock(thread, m)
		}
	}
	return 0, errors.New("it is thread-local")
}

// GlobalName returns the first runtime's answer, or else the name itself.
func (r *Runtimes) GlobalName(frame *report.Frame, name string) string {
	for _, runtime := range r.all {
		if runtime.GlobalName == nil {
			continue
		}
		if global := runtime.GlobalName(frame, name); global != "" {
			return global
		}
	}
	return name
}
