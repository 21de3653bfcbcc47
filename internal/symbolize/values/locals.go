package values

import (
	"debug/dwarf"
	"errors"
	"strings"

	"corestack/internal/core"
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/expr"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// Calls are the named frames that one physical frame stands for.
type Calls struct {
	Thread *core.Thread
	Stack  *walk.Stack
	// Index is the physical frame's.
	Index int
	Named []*report.Frame
	// Function is what DWARF says of the last of those.
	Function debuginfo.Call
}

// call is one of them, with its entry in DWARF.
type call struct {
	*frame
	named *report.Frame
	entry debuginfo.Node
}

// described returns those calls whose variables are known.
func (r *Reader) described(calls Calls) (described []call) {
	f := r.frame(calls.Thread, calls.Stack, calls.Index)
	// In folded code, the variables may be those of another function than the one that was called.
	if f == nil || f.function().IsOtherThan(calls.Function) {
		return nil
	}
	entries, named := f.scope.Calls, calls.Named
	// Go's own table can differ from its DWARF.
	if len(entries) != len(named) {
		entries = entries[len(entries)-1:]
		named = named[len(named)-1:]
	}
	for i := range named {
		described = append(described, call{frame: f, named: named[i], entry: entries[i]})
	}
	return described
}

// Fill gives the calls their arguments and locals.
func (r *Reader) Fill(calls Calls) {
	for _, c := range r.described(calls) {
		parameters, locals := c.variables()
		c.named.Arguments = c.show(parameters)
		c.named.Locals = c.show(locals)
	}
}

// variables returns those that are in scope, outermost first.
func (c call) variables() (parameters, locals []debuginfo.Node) {
	return c.entry.Variables(c.Lookup - c.module.Bias())
}

func (c call) show(entries []debuginfo.Node) (variables []report.Variable) {
	for _, entry := range entries {
		if !isWritten(entry) {
			continue
		}
		c.startVariable()
		value, isSet := c.read(entry)
		variable := shown(value, backtraceStyle)
		variable.Name = sourceName(entry)
		variable.MayBeUnset = variable.Value != "" && !isSet
		variables = append(variables, variable)
	}
	return variables
}

// isWritten reports whether a variable is one of the function's own that its source names.
func isWritten(entry debuginfo.Node) bool {
	name := entry.Name()
	isResult := entry.Language() == debuginfo.Go && entry.Flag(dwarf.AttrVarParam)
	if name == "" || isResult || strings.HasPrefix(name, ".") {
		return false
	}
	if entry.Tag() == dwarf.TagFormalParameter {
		return true
	}
	// gcc calls what a lambda has captured artificial, as it does its own temporaries.
	isCaptured := entry.Language() == debuginfo.CXX && !strings.HasPrefix(name, "_") && !strings.Contains(name, ".")
	return !entry.Has(dwarf.AttrDeclaration) && (isCaptured || !entry.Has(dwarf.AttrArtificial))
}

// movedMark starts the name of a pointer that stands for a variable which Go has moved to the heap.
const movedMark = "&"

func sourceName(entry debuginfo.Node) string { return strings.TrimPrefix(entry.Name(), movedMark) }

// read returns a variable, and whether the function has certainly set it.
func (c call) read(entry debuginfo.Node) (value Value, isSet bool) {
	pieces, isSet, err := c.locate(entry)
	value = c.located(pieces, c.types.OfVariable(entry)).Failed(err)
	if strings.HasPrefix(entry.Name(), movedMark) {
		value = value.Target()
	}
	return value, isSet
}

var (
	errGuessed     = errors.New("the frame is a guess")
	errPrologue    = errors.New("the frame is not built")
	errNotDeclared = errors.New("not yet set")
)

func (c call) locate(entry debuginfo.Node) (pieces []expr.Piece, isSet bool, err error) {
	switch {
	case c.named.Mismatch:
		return nil, false, errOtherBuild
	case c.named.Unproved:
		return nil, false, errDoubtedBuild
	case c.Trust == report.Guessed:
		return nil, false, errGuessed
	}
	if constant := constantOf(entry); constant != nil {
		return constant, true, nil
	}
	program, isListed := entry.Location(dwarf.AttrLocation, c.address())
	pieces = c.evaluate(program)
	if isListed || len(program) == 0 || expr.IsStatic(program) || pieces[0].Place == expr.Computed {
		return pieces, true, nil
	}
	// One place for the whole function holds whatever was there before, until the variable is set.
	declared, _ := entry.Number(dwarf.AttrDeclLine)
	line := c.named.Line
	isLocal := entry.Tag() == dwarf.TagVariable
	switch {
	case isLocal && line > 0 && int(declared) > line:
		return nil, false, errNotDeclared
	case c.Stopped && (c.scope.InPrologue() || c.isLeaving()):
		return nil, false, errPrologue
	}
	// The frame may still be in the statement that declares it, if that runs over several lines.
	return pieces, !isLocal || c.scope.HasPassed(int(declared), line), nil
}

// constantOf returns nil for a variable whose entry does not state its value.
func constantOf(entry debuginfo.Node) []expr.Piece {
	if number, isNumber := entry.Number(dwarf.AttrConstValue); isNumber {
		return []expr.Piece{{Place: expr.Constant, Number: number}}
	}
	if stored := entry.Block(dwarf.AttrConstValue); stored != nil {
		return []expr.Piece{{Place: expr.Literal, Bytes: stored}}
	}
	return nil
}
