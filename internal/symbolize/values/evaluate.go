package values

import (
	"cmp"
	"errors"
	"fmt"

	"corestack/internal/core"
	"corestack/internal/format/debuginfo"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize/expression"
	"corestack/internal/symbolize/types"
)

// Scope is where the names in an expression are looked up.
type Scope struct {
	// outside is for the values that no DWARF describes.
	outside *site
	// named is the frame, or nil. call is the same with its variables, if those are known.
	named *report.Frame
	call  *call
	// modules are in the order in which they are searched.
	modules []*module.Module
	globals map[globalsKey][]debuginfo.Global

	// These concern the present expression. origin says what its first name was found to be.
	origin     string
	mayBeUnset bool
}

// GlobalScope is that of a thread, with no frame.
func (r *Reader) GlobalScope(thread *core.Thread) *Scope {
	s := &Scope{outside: &site{Reader: r, thread: thread}, globals: map[globalsKey][]debuginfo.Global{}}
	s.modules = append(s.modules, r.modules.All...)
	s.searchFirst(r.modules.Main)
	return s
}

// FrameScope is that of one named frame among the calls.
func (r *Reader) FrameScope(calls Calls, named *report.Frame) *Scope {
	s := r.GlobalScope(calls.Thread)
	s.named = named
	s.searchFirst(r.modules.At(calls.Stack.Frames[calls.Index].Lookup))
	for _, c := range r.described(calls) {
		if c.named == named {
			s.call = &c
		}
	}
	return s
}

// HasLocals reports whether the frame's own variables are known.
func (s *Scope) HasLocals() bool { return s.call != nil }

// Evaluate reads what an expression stands for. It says in the result what is wrong with one that stands for nothing.
func (s *Scope) Evaluate(e expression.Expression) report.Evaluated {
	s.outside.startVariable()
	s.origin = ""
	s.mayBeUnset = false
	variable := shown(s.evaluate(e), printStyle)
	return report.Evaluated{
		Type: variable.Type, Value: variable.Value, Unavailable: variable.Unavailable,
		MayBeUnset: s.mayBeUnset && variable.Value != "", Origin: s.origin,
	}
}

func (s *Scope) failure(err error) Value {
	return Value{Type: &types.Type{}, Err: err, site: s.outside}
}

// evaluate returns a value that has a type. A reference stays one only where it is the whole result.
func (s *Scope) evaluate(e expression.Expression) Value {
	v, symbol := s.evaluateUntyped(e)
	if symbol != nil {
		return v.Failed(fmt.Errorf("it has a symbol but no debug information; give its type with a cast, as in (long)%s", symbol.name))
	}
	return v
}

// evaluateUntyped also returns a name's symbol, if nothing more is known of it.
func (s *Scope) evaluateUntyped(e expression.Expression) (Value, *bareSymbol) {
	switch e := e.(type) {
	case expression.Name:
		return s.lookUp(e)
	case expression.Integer:
		return s.integer(e), nil
	case expression.Member:
		return s.member(e), nil
	case expression.Subscript:
		return s.subscript(e), nil
	case expression.Dereference:
		return dereferenced(s.operand(e.Of)), nil
	case expression.AddressOf:
		of, _ := s.evaluateUntyped(e.Of)
		return addressOf(referenced(of)), nil
	case expression.Cast:
		return s.cast(e), nil
	}
	return s.failure(errUnsupported), nil
}

func (s *Scope) operand(e expression.Expression) Value { return referenced(s.evaluate(e)) }

func referenced(v Value) Value {
	if v.Type.Kind == types.Reference {
		return v.Target()
	}
	return v
}

func (s *Scope) integer(literal expression.Integer) Value {
	none := s.failure(nil)
	if literal.IsNegative {
		return none.Constant(literal.Value, none.Builtin("long long"))
	}
	return none.Constant(literal.Value, none.Builtin("unsigned long long"))
}

func addressOf(v Value) Value {
	addr, err := v.Address()
	t := v.Type
	if t.IsAbsent() {
		t = v.Builtin("void")
	}
	return v.Constant(addr, v.PointerTo(t)).Failed(err)
}

// dereferenced takes a smart pointer or an optional value as its language does.
func dereferenced(v Value) Value {
	switch v.Type.Kind {
	case types.Array:
		return v.Index(v.Type.FirstIndex())
	case types.Pointer:
		if v.Type.Target().Kind == types.Void {
			return v.lacking("leads to no type; cast it")
		}
		return v.Target()
	}
	if inner, isHolder := v.inside(); isHolder {
		return inner
	}
	return v.Target()
}

// inside returns the one thing that a container holds.
func (v Value) inside() (inner Value, isHolder bool) {
	contents, err := v.contents(0)
	switch c := contents.(type) {
	case Owner:
		return c.Target, true
	case Held:
		return c.Value, true
	case Variant:
		return c.Record, c.Record.Type != v.Type
	case Word:
		return v.lacking("is " + string(c)), true
	}
	return v.untyped(err), err != nil
}

// maxWrappers bounds the pointers and containers that are passed through on the way to a member.
const maxWrappers = 8

func (s *Scope) member(e expression.Member) Value {
	v := s.operand(e.Of)
	// Go writes a package's global as if it were a member.
	if name, isName := e.Of.(expression.Name); isName && errors.Is(v.Err, errNoSuchName) {
		name.Word += "." + e.Name
		if global := s.evaluate(name); !errors.Is(global.Err, errNoSuchName) {
			return global
		}
	}
	for range maxWrappers {
		if member, exists := s.memberOf(v, e.Name); exists {
			return member
		}
		if v.Type.Kind == types.Pointer || v.Type.Kind == types.Array {
			v = dereferenced(v)
			continue
		}
		inner, isHolder := v.inside()
		if !isHolder {
			break
		}
		v = inner
	}
	return v.Member(e.Name)
}

// memberOf finds static members too.
func (s *Scope) memberOf(record Value, name string) (Value, bool) {
	isStatic := func(member types.Member) bool { return member.IsStatic && member.Name == name }
	if static, exists := record.Type.FindMember(isStatic); exists {
		return s.staticMember(record.site, static), true
	}
	if record.Has(name) {
		return record.Member(name), true
	}
	declaresIt := func(t *types.Type) bool {
		_, exists := t.FindMember(isStatic)
		return exists
	}
	if base, exists := record.Base(declaresIt); exists {
		return s.memberOf(base, name)
	}
	return Value{}, false
}

// maxListSubscript bounds the items that are passed over in a container whose elements do not adjoin.
const maxListSubscript = 10_000

func (s *Scope) subscript(e expression.Subscript) Value {
	v := s.operand(e.Of)
	index, err := s.operand(e.Index).Uint()
	return element(v.Failed(err), index, maxWrappers)
}

// element passes through at most this many wrappers.
func element(v Value, index uint64, wrappers int) Value {
	contents, err := v.contents(min(index, maxListSubscript) + 1)
	if wrappers == 0 {
		contents = nil
	}
	switch c := contents.(type) {
	case Text:
		return c.First.Plus(index).Failed(checkSubscript(index, c.Length))
	case Array:
		return c.First.Plus(index).Failed(checkSubscript(index, c.Length))
	case Held:
		return element(c.Value, index, wrappers-1)
	case Owner:
		if c.HasNeighbours {
			return c.Target.Plus(index)
		}
		return element(c.Target, index, wrappers-1)
	case List:
		if index < uint64(len(c.Items)) {
			return c.Items[index]
		}
		tooFar := fmt.Errorf("a subscript of this container can be at most %d", maxListSubscript)
		return v.untyped(cmp.Or(checkSubscript(index, c.Length), tooFar))
	case Map:
		return v.lacking("takes no subscript here; print it whole")
	case Word:
		return v.lacking("is " + string(c))
	}
	v = v.Failed(err)
	if v.Type.Kind == types.Pointer {
		return dereferenced(v).Plus(index)
	}
	return v.Index(int64(index))
}

func checkSubscript(index, length uint64) error {
	if index >= length {
		return fmt.Errorf("the subscript %d is outside its %d elements", int64(index), length)
	}
	return nil
}
