package ceedump

import (
	"path"
	"slices"
	"strings"
)

// readPathTable reads a traceback's third table, "Fully Qualified Names", which has the names that the first one shortens.
func (p *parser) readPathTable(m message) {
	words := splitWords(p.budget.allowTable(m.text))
	start := nextPathRow(words, 0)
	for start < len(words) {
		end := nextPathRow(words, start+1)
		p.readPathRow(words[start].frameNumber(), joinWords(words[start+1:end]))
		start = end
	}
	p.readLooseRows(m.text)
}

// nextPathRow returns the index of the next frame number that starts a line, or len(words) if there is none.
func nextPathRow(words []word, from int) int {
	distance := slices.IndexFunc(words[from:], func(w word) bool { return w.startsLine && w.frameNumber() > 0 })
	if distance < 0 {
		return len(words)
	}
	return from + distance
}

// readPathRow takes a frame's number and the rest of its row: the entry's name, and then its paths.
func (p *parser) readPathRow(number int, text string) {
	f := p.currentThread().frameNumbered(number)
	if f == nil {
		// People paste this table after a run-time message, without the first table.
		f = p.messageFrameNamedBy(text)
	}
	if f == nil || !f.isNamedBy(text) {
		return
	}
	paths := strings.Fields(strings.TrimPrefix(text, f.Symbol))
	switch {
	case len(paths) == 1:
		f.setOnePath(paths[0])
	case len(paths) > 1:
		f.setBothPaths(paths[0], paths[1])
	}
}

// messageFrameNamedBy returns the frame of the last run-time message whose entry's name starts a row, or nil.
func (p *parser) messageFrameNamedBy(rowText string) *frame {
	const maxSearched = 100
	for _, c := range slices.Backward(p.located[max(0, len(p.located)-maxSearched):]) {
		if c.frame.isNamedBy(rowText) {
			return c.frame
		}
	}
	return nil
}

func (f *frame) isNamedBy(rowText string) bool {
	return strings.HasPrefix(rowText, f.Symbol+" ")
}

// setOnePath takes a row's only path, which may be that of the program unit or of the load module.
func (f *frame) setOnePath(name string) {
	switch {
	case isLongFormOf(name, f.CompileUnit):
		f.CompileUnit = name
	case isLongFormOf(name, f.Module):
		f.modulePath = name
	}
}

// setBothPaths takes each path only if it agrees with what is known of the frame.
func (f *frame) setBothPaths(unit, module string) {
	if isLongFormOf(unit, f.CompileUnit) {
		f.CompileUnit = unit
	}
	switch {
	case isLongFormOf(module, f.Module):
		f.modulePath = module
	case f.Module == "" && f.CompileUnit == unit:
		f.Module = path.Base(module)
		f.modulePath = module
	}
}

func isLongFormOf(long, short string) bool {
	return short != "" && strings.Contains(long, short)
}
