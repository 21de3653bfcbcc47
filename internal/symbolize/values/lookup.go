package values

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"corestack/internal/core"
	"corestack/internal/format/debuginfo"
	"corestack/internal/module"
	"corestack/internal/symbolize/expression"
	"corestack/internal/symbolize/types"
)

var errNoSuchName = errors.New("no variable has this name")

func (s *Scope) searchFirst(m *module.Module) {
	core.PutFirst(s.modules, slices.Index(s.modules, m))
}

// noteOrigin keeps the first.
func (s *Scope) noteOrigin(origin string) { s.origin = cmp.Or(s.origin, origin) }

// lookUp finds a name as the frame's own code would. Failing that, it takes the only variable that has the name.
func (s *Scope) lookUp(name expression.Name) (Value, *bareSymbol) {
	if s.call != nil && s.call.entry.Language() == debuginfo.Fortran {
		name.Word = strings.ToLower(name.Word)
	}
	if s.call != nil && name.Qualifiers == nil && !name.IsAbsolute {
		if local, exists := s.local(name.Word); exists {
			s.noteOrigin("a variable of " + s.named.Function)
			return local, nil
		}
		if member, exists := s.memberOfThis(name.Word); exists {
			return member, nil
		}
	}
	names := []expression.Name{name}
	if s.named != nil && name.Qualifiers == nil {
		if own := s.outside.runtimes.GlobalName(s.named, name.Word); own != name.Word {
			names = []expression.Name{{Word: own}, name}
		}
	}
	for _, m := range s.modules {
		for _, name := range names {
			if v, symbol, exists := s.lookUpIn(m, name); exists {
				return v.Failed(checkBuild(m)), symbol
			}
		}
	}
	if member, exists := s.memberOfClass(name); exists {
		return member, nil
	}
	return s.failure(fmt.Errorf("%w%s", errNoSuchName, s.whereNotSought())), nil
}

// whereNotSought continues errNoSuchName.
func (s *Scope) whereNotSought() string {
	if i := slices.IndexFunc(s.modules, (*module.Module).IsWanted); i >= 0 {
		return ", unless it is in a file that was not found, such as " + s.modules[i].Name
	}
	return ", here or among the globals"
}

// checkBuild fails if the module's file may not describe the process.
func checkBuild(m *module.Module) error {
	switch {
	case m.IsForced():
		return errOtherBuild
	case m.IsDoubted():
		return errDoubtedBuild
	}
	return nil
}

func (s *Scope) local(name string) (Value, bool) {
	parameters, locals := s.call.variables()
	for _, entry := range slices.Backward(slices.Concat(parameters, locals)) {
		if sourceName(entry) != name || entry.IsDeclaration() {
			continue
		}
		v, isSet := s.call.read(entry)
		s.mayBeUnset = s.mayBeUnset || !isSet
		return v, true
	}
	return Value{}, false
}

// memberOfThis goes by the type, so that a member hides a global even where the object cannot be read.
func (s *Scope) memberOfThis(name string) (Value, bool) {
	this, isMethod := s.local("this")
	if !isMethod || this.Type.Kind != types.Pointer || s.call.entry.Language() != debuginfo.CXX {
		return Value{}, false
	}
	member, exists := s.memberOf(this.Target(), name)
	if exists {
		s.noteOrigin("a member of this")
	}
	return member, exists
}

// memberOfClass finds a constant that is declared in a class, and defined nowhere.
func (s *Scope) memberOfClass(name expression.Name) (Value, bool) {
	last := len(name.Qualifiers) - 1
	if last < 0 {
		return Value{}, false
	}
	className := expression.Name{Qualifiers: name.Qualifiers[:last], Word: name.Qualifiers[last], IsAbsolute: name.IsAbsolute}
	class, home, err := s.typeNamed(expression.Type{Name: className})
	if err != nil || home == nil {
		return Value{}, false
	}
	noObject := home.located(nil, class).Failed(errors.New("it is a member of each object, and not of the class"))
	return s.memberOf(noObject, name.Word)
}

func (s *Scope) staticMember(home *site, member types.Member) Value {
	if constant := constantOf(member.Entry); constant != nil {
		return home.located(constant, member.Type)
	}
	name := expression.Name{Qualifiers: member.Entry.Path().Written(), Word: member.Name, IsAbsolute: true}
	for _, m := range s.modules {
		if v, _, exists := s.lookUpIn(m, name); exists {
			return v.As(member.Type).Failed(checkBuild(m))
		}
	}
	return home.located(nil, member.Type)
}

// A rank says how well a declaration fits a name. The highest wins.
const (
	// unranked is that of one which has another name.
	unranked = -1
	// outOfScope is that of one which has the name, but which the frame's code could not reach by it.
	outOfScope = 0
	// inScope is that of one in the outermost scope. Each namespace or class further in adds one.
	inScope = 1
)

// nearness ranks a declaration whose last word is the name's.
func (s *Scope) nearness(path debuginfo.Path, name expression.Name) int {
	written := path.Written()
	outer := len(written) - len(name.Qualifiers)
	endsAlike := outer >= 0 && slices.EqualFunc(written[outer:], name.Qualifiers, isSameWord)
	if !endsAlike || name.IsAbsolute && outer > 0 {
		return unranked
	}
	var around []string
	if s.call != nil {
		around = s.call.entry.Path().Written()
	}
	if outer > len(around) || !slices.Equal(written[:outer], around[:outer]) {
		return outOfScope
	}
	return inScope + outer
}

// isSameWord overlooks the spaces among a template's arguments.
func isSameWord(a, b string) bool {
	return strings.ReplaceAll(a, " ", "") == strings.ReplaceAll(b, " ", "")
}

// rankFirst refines a rank, so that of two which are equal the preferred one wins.
func rankFirst(rank int, isPreferred bool) int {
	if rank == unranked {
		return unranked
	}
	if isPreferred {
		return 2*rank + 1
	}
	return 2 * rank
}

func highestRanked[T any](candidates []T, rankOf func(T) int) (best []T) {
	highest := outOfScope
	for _, candidate := range candidates {
		rank := rankOf(candidate)
		if rank > highest {
			highest = rank
			best = nil
		}
		if rank == highest {
			best = append(best, candidate)
		}
	}
	return best
}
