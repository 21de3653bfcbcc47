package values

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/expr"
	"corestack/internal/module"
	"corestack/internal/symbolize/expression"
)

type globalsKey struct {
	module *module.Module
	word   string
}

// lookUpIn takes, in this order: what DWARF says that the frame can see, a global symbol, another file's variable, and a local symbol.
func (s *Scope) lookUpIn(m *module.Module, name expression.Name) (v Value, symbol *bareSymbol, exists bool) {
	described := highestRanked(s.globalsOf(m, name.Word), func(g debuginfo.Global) int { return s.rankGlobal(m, g, name) })
	if len(described) > 0 && s.rankGlobal(m, described[0], name) != outOfScope {
		return s.chooseGlobal(m, described), nil, true
	}
	symbols := symbolsNamed(m, name.String())
	hasGlobalSymbol := len(symbols) > 0 && !symbols[0].IsLocal
	switch {
	case len(described) > 0 && !hasGlobalSymbol:
		return s.chooseGlobal(m, described), nil, true
	case len(symbols) > 1:
		return s.failure(fmt.Errorf("%d static variables of %s have this name, and no debug information tells them apart", len(symbols), m.Name)), nil, true
	case len(symbols) == 1:
		s.noteOrigin("a symbol of " + m.Name)
		return s.symbolValue(m, symbols[0]), &bareSymbol{name: name.String(), size: symbols[0].Size}, true
	}
	return Value{}, nil, false
}

func (s *Scope) globalsOf(m *module.Module, word string) []debuginfo.Global {
	key := globalsKey{module: m, word: word}
	if _, isKnown := s.globals[key]; !isKnown && m.DWARF() != nil {
		s.globals[key] = s.outside.debugInfo(m).Globals(word)
	}
	return s.globals[key]
}

func isExternal(g debuginfo.Global) bool { return g.Flag(dwarf.AttrExternal) }

func (s *Scope) rankGlobal(m *module.Module, g debuginfo.Global, name expression.Name) int {
	nearness := s.nearness(g.Path, name)
	isOfOwnFile := s.call != nil && s.call.module == m && g.IsInFileOf(s.call.entry)
	isVisible := isOfOwnFile || isExternal(g)
	if nearness <= outOfScope || !isVisible {
		return min(nearness, outOfScope)
	}
	return rankFirst(nearness, !isExternal(g))
}

// chooseGlobal is given those of the highest rank.
func (s *Scope) chooseGlobal(m *module.Module, candidates []debuginfo.Global) Value {
	if err := checkUnique(candidates); err != nil {
		return s.failure(err)
	}
	chosen := candidates[max(0, slices.IndexFunc(candidates, isDefined))]
	switch {
	case chosen.Enumeration.Exists():
		s.noteOrigin("an enumerator of " + m.Name)
	case isExternal(chosen):
		s.noteOrigin("the global " + qualifiedName(chosen) + " of " + m.Name)
	default:
		s.noteOrigin("the static " + qualifiedName(chosen) + " of " + path.Base(chosen.Home().Name()))
	}
	return s.globalValue(m, chosen)
}

func qualifiedName(g debuginfo.Global) string {
	return expression.Name{Qualifiers: g.Path.Written(), Word: g.Name()}.String()
}

// identity is the same for the entries that describe one variable, and for those of a constant that a header gives to many files.
type identity struct {
	text string
	home debuginfo.EntryID
}

func identityOf(g debuginfo.Global) identity {
	if number, isConstant := g.Number(dwarf.AttrConstValue); isConstant {
		return identity{text: fmt.Sprintf("the constant %s = %d", qualifiedName(g), int64(number))}
	}
	if isExternal(g) {
		return identity{text: qualifiedName(g)}
	}
	return identity{text: qualifiedName(g) + " in " + g.Home().Name(), home: g.HomeID()}
}

func checkUnique(candidates []debuginfo.Global) error {
	const maxListed = 3
	var listed []string
	rivals := map[identity]bool{}
	for _, g := range candidates {
		rival := identityOf(g)
		if !rivals[rival] && len(listed) < maxListed {
			listed = append(listed, rival.text)
		}
		rivals[rival] = true
	}
	if len(rivals) == 1 {
		return nil
	}
	return fmt.Errorf("it could be any of %d, such as %s; add its namespace, or choose a --frame in its file", len(rivals), strings.Join(listed, " or "))
}

func isDefined(g debuginfo.Global) bool {
	return g.Has(dwarf.AttrLocation) || g.Has(dwarf.AttrConstValue)
}

func (s *Scope) siteOf(m *module.Module, owner debuginfo.Node) *site {
	return &site{Reader: s.outside.Reader, thread: s.outside.thread, module: m, owner: owner}
}

func (s *Scope) globalValue(m *module.Module, g debuginfo.Global) Value {
	home := s.siteOf(m, g.Node)
	if g.Enumeration.Exists() {
		return home.located(constantOf(g.Node), home.types.Of(g.Enumeration))
	}
	if isDefined(g) {
		return home.variable(g.Node)
	}
	// It is defined where there is no DWARF; or it is thread-local on aarch64, whose compilers cannot say where that lies.
	t := home.types.OfVariable(g.Node)
	holders := []*module.Module{m}
	if g.IsDeclaration() {
		holders = append(holders, s.modules...)
	}
	for _, holder := range holders {
		symbols := symbolsNamed(holder, qualifiedName(g))
		if len(symbols) != 1 {
			continue
		}
		mayBeElsewhere := isExternal(g) || symbols[0].IsThreadLocal
		isReachable := holder == m || !symbols[0].IsLocal
		if mayBeElsewhere && isReachable {
			v := s.symbolValue(holder, symbols[0]).As(t).Failed(checkBuild(holder))
			v.site = home
			return v
		}
	}
	if g.IsDeclaration() {
		return home.located(nil, t).Failed(errors.New("it is declared, but no file at hand defines it"))
	}
	return home.located(nil, t).Failed(expr.ErrOptimizedOut)
}
