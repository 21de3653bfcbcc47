package address

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"corestack/internal/report"
)

// Scope has the names of a dump or a program.
type Scope interface {
	// Register returns the value of the one with this name, which is in lower case.
	Register(name string) (uint64, bool)
	// Modules returns those that go by this name or path.
	Modules(name string) []Definition
	// Symbols returns the functions and variables of this name. If modules is not nil, it looks only in those.
	Symbols(name string, modules []string) []Definition
	// Program returns the name of the main module, or nothing.
	Program() string
}

// Kind is what a name stands for, as a message says it.
type Kind string

// The values of Kind.
const (
	OfFunction Kind = "function"
	OfVariable Kind = "variable"
	OfModule   Kind = "module"
	OfRegister Kind = "register"
)

// Definition is one meaning of a name.
type Definition struct {
	Kind Kind
	// Label tells it from others of its name, as far as its symbol does.
	Label  string
	Module string
	// Base is what an offset counts from. Start and End bound the thing itself, and are equal if its size is not known.
	Base, Start, End uint64
	// IsExact says that the name is its symbol, letter for letter.
	IsExact bool
	// IsSecondary marks what the name alone does not mean: a function's cold part, an old version, or a variable that the program has copied.
	IsSecondary bool
}

// holds allows the end too, since a return address can lie there.
func (d Definition) holds(offset uint64) bool {
	return d.Start == d.End || d.Base+offset-d.Start <= d.End-d.Start
}

// Resolve returns the address that is meant. If there are several, the error lists them.
func Resolve(a Address, scope Scope) (uint64, error) {
	if a.Form == Number {
		return a.Offset, nil
	}
	found, err := Meanings(a, scope)
	if err != nil {
		return 0, err
	}
	if len(found) > 1 {
		return 0, ambiguous(a, found)
	}
	return found[0].Base + a.Offset, nil
}

// Meanings returns the definitions that fit an address which is not a Number, each at a base of its own. It fails if there are none.
func Meanings(a Address, scope Scope) ([]Definition, error) {
	if a.Module != "" && len(scope.Modules(a.Module)) == 0 {
		return nil, report.Usage.Fail("no module is called %.80q; `corestack modules` lists those of a dump", a.Module)
	}
	found := definitions(a, scope)
	if len(found) == 0 {
		return nil, unknown(a)
	}
	// An offset may lead out of a function or a variable, but one that leads out of a module is a mistake.
	found = prefer(found, func(d Definition) bool { return d.holds(a.Offset) })
	first := found[0]
	meansModule := len(found) == 1 && first.Kind == OfModule
	if meansModule && !first.holds(a.Offset) {
		return nil, report.Usage.Fail("%.80q lies outside %s, whose own addresses run from %#x to %#x; check the offset and the build",
			a.Text, first.Module, first.Start-first.Base, first.End-first.Base)
	}
	if a.Form == Symbol {
		found = prefer(found, func(d Definition) bool { return d.IsExact })
	}
	// A report counts from the start of a cold part under its function's name, so an offset may mean either.
	if a.Form == Symbol || a.Offset == 0 || a.isNegative() {
		found = prefer(found, func(d Definition) bool { return !d.IsSecondary })
	}
	slices.SortStableFunc(found, func(a, b Definition) int { return cmp.Compare(a.Base, b.Base) })
	return slices.CompactFunc(found, func(a, b Definition) bool { return a.Base == b.Base }), nil
}

func definitions(a Address, scope Scope) []Definition {
	switch {
	case a.Form == ModuleOffset:
		return scope.Modules(a.Module)
	case a.Form == Register:
		// A name on z/OS can start with $.
		return append(register(a.Name, scope), scope.Symbols("$"+a.Name, []string{scope.Program()})...)
	case a.Module != "":
		return scope.Symbols(a.Name, []string{a.Module})
	case a.Form == Symbol:
		return scope.Symbols(a.Name, nil)
	}
	found := append(register(a.Name, scope), scope.Modules(a.Name)...)
	if len(found) == 0 {
		return scope.Symbols(a.Name, nil)
	}
	// To look in every library for a namesake would cost all their debug files.
	return append(found, scope.Symbols(a.Name, []string{scope.Program(), a.Name})...)
}

func register(name string, scope Scope) []Definition {
	name = strings.ToLower(name)
	value, ok := scope.Register(name)
	if !ok {
		return nil
	}
	return []Definition{{Kind: OfRegister, Label: name, Base: value}}
}

// prefer keeps the definitions that pass a test, unless none does.
func prefer(found []Definition, test func(Definition) bool) []Definition {
	if !slices.ContainsFunc(found, test) {
		return found
	}
	return slices.DeleteFunc(found, func(d Definition) bool { return !test(d) })
}

func unknown(a Address) error {
	switch {
	case a.Form == Register:
		return report.Usage.Fail("%.80q is not a register whose value is known; `corestack bt --registers` lists those of a dump", a.Name)
	case a.Form == Symbol || a.Module != "":
		return report.Usage.Fail("no function or variable is called %.80q in the files at hand; check the name, and supply any missing program or debug file", a.Name)
	}
	return report.Usage.Fail("%.80q is not an address, and no function, variable, module or register is called %.80q in the files at hand; %s", a.Text, a.Name, forms)
}

func ambiguous(a Address, found []Definition) error {
	const maxListed = 20
	var choices []string
	for _, d := range found[:min(len(found), maxListed)] {
		choice := fmt.Sprintf("%#x (%s %.200s", d.Base+a.Offset, d.Kind, d.Label)
		if d.Kind != OfModule && d.Module != "" {
			choice += " from " + d.Module
		}
		choices = append(choices, choice+")")
	}
	if len(found) > maxListed {
		choices = append(choices, fmt.Sprintf("and %d more, which `corestack symbols` lists", len(found)-maxListed))
	}
	return report.Usage.Fail("%.80q has %d meanings; give one of these addresses: %s", a.Text, len(found), strings.Join(choices, ", "))
}
