// Package values reads the arguments and locals of a stack's frames. What cannot be proved is marked unavailable.
package values

import (
	"debug/dwarf"
	"errors"
	"maps"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/expr"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/walk"
)

// Reader serves the stacks of one dump.
type Reader struct {
	dump    *core.Dump
	modules *module.Set
	words   *memory.Words
	// scopes are by the address that a frame is named by.
	scopes map[uint64]debuginfo.Scope
	// detours counts those for the present variable.
	detours int
}

// NewReader finds the scopes of the frames that have activations.
func NewReader(dump *core.Dump, modules *module.Set, stacks []walk.Stack) *Reader {
	r := &Reader{dump: dump, modules: modules, words: &memory.Words{Layout: dump.Arch.Layout, Reader: modules}, scopes: map[uint64]debuginfo.Scope{}}
	byModule := map[*module.Module]map[uint64]bool{}
	for _, stack := range stacks {
		for _, f := range stack.Frames[:len(stack.Activations)] {
			if m := modules.At(f.Lookup); m != nil && m.DWARF() != nil {
				if byModule[m] == nil {
					byModule[m] = map[uint64]bool{}
				}
				byModule[m][f.Lookup-m.Bias()] = true
			}
		}
	}
	for m, wanted := range byModule {
		addrs := slices.Sorted(maps.Keys(wanted))
		for i, scope := range m.DebugInfo().Scopes(addrs) {
			r.scopes[addrs[i]+m.Bias()] = scope
		}
	}
	return r
}

// Fill gives their variables to calls, the named frames that a stack's index'th frame stands for.
// function is what DWARF says of the last of them.
func (r *Reader) Fill(thread *core.Thread, stack *walk.Stack, index int, calls []*report.Frame, function debuginfo.Call) {
	f := r.frame(thread, stack, index)
	// In folded code, the variables may be those of another function than the one that was called.
	if f == nil || f.function().IsOtherThan(function) {
		return
	}
	nodes := f.scope.Calls
	if len(nodes) != len(calls) { // Go's own table can differ from its DWARF
		nodes, calls = nodes[len(nodes)-1:], calls[len(calls)-1:]
	}
	for i, call := range calls {
		parameters, locals := nodes[i].Variables(f.Lookup - f.bias)
		call.Arguments, call.Locals = f.variables(parameters, call), f.variables(locals, call)
	}
}

func (f *frame) variables(nodes []debuginfo.Node, call *report.Frame) (variables []report.Variable) {
	for _, node := range nodes {
		v := report.Variable{Name: node.Name(), Type: typeName(node.Type(), 0)}
		isResult := node.Flag(dwarf.AttrVarParam) // as Go marks its results
		if v.Name == "" || isResult || node.Tag() == dwarf.TagVariable && (node.Has(dwarf.AttrArtificial) || node.Has(dwarf.AttrDeclaration)) {
			continue
		}
		pieces, isSet, err := f.locate(node, call)
		if err == nil {
			v.Value, err = spell(object{frame: f, pieces: pieces, of: node.Type()})
		}
		if v.MayBeUnset = err == nil && !isSet; err != nil {
			v.Unavailable = err.Error()
		}
		variables = append(variables, v)
	}
	return variables
}

var (
	errGuessed     = errors.New("the frame is a guess")
	errOtherBuild  = errors.New("the file is another build")
	errPrologue    = errors.New("the frame is not built")
	errNotDeclared = errors.New("not yet set")
)

func (f *frame) locate(node debuginfo.Node, call *report.Frame) (pieces []expr.Piece, isSet bool, err error) {
	switch {
	case call.Mismatch:
		return nil, false, errOtherBuild
	case f.Trust == report.Guessed:
		return nil, false, errGuessed
	}
	if number, ok := node.Number(dwarf.AttrConstValue); ok {
		return []expr.Piece{{Place: expr.Constant, Number: number}}, true, nil
	} else if stored := node.Block(dwarf.AttrConstValue); stored != nil {
		return []expr.Piece{{Place: expr.Literal, Bytes: stored}}, true, nil
	}
	f.detours = 0
	program, isListed := node.Location(dwarf.AttrLocation, f.address())
	pieces = f.machine().Locate(program)
	if isListed || len(program) == 0 || expr.IsStatic(program) || pieces[0].Place == expr.Computed {
		return pieces, true, nil
	}
	// One place for the whole function holds whatever was there before, until the variable is set.
	declared, _ := node.Number(dwarf.AttrDeclLine)
	switch isLocal := node.Tag() == dwarf.TagVariable; {
	case isLocal && call.Line > 0 && int(declared) > call.Line:
		return nil, false, errNotDeclared
	case f.Stopped && (f.scope.InPrologue() || f.isLeaving()):
		return nil, false, errPrologue
	default:
		return pieces, !isLocal || int(declared) < call.Line, nil
	}
}
