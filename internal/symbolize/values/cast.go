package values

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"math"
	"math/big"
	"slices"

	"corestack/internal/format/debuginfo"
	"corestack/internal/format/expr"
	"corestack/internal/symbolize/expression"
	"corestack/internal/symbolize/types"
)

func (s *Scope) cast(e expression.Cast) Value {
	v, symbol := s.evaluateUntyped(e.Of)
	to, home, err := s.typeNamed(e.To)
	if err != nil {
		return s.failure(err)
	}
	for range e.To.Stars {
		to = v.PointerTo(to)
	}
	if symbol != nil {
		v = v.As(to).Failed(symbol.checkSize(to))
	} else {
		v = converted(referenced(v), to)
	}
	// What the result leads to is laid out as its own type's program says.
	if home != nil && v.site.running == nil {
		v.site = home
	}
	return v
}

// checkSize refuses a cast that would read a part of the variable, or more than it.
func (b *bareSymbol) checkSize(to *types.Type) error {
	if b.size == 0 || b.size == to.Size() {
		return nil
	}
	return fmt.Errorf("%s has %d bytes, and %s has %d; to read its start, cast &%s to a pointer", b.name, b.size, to.Name(), to.Size(), b.name)
}

// converted does as a cast in C or C++ would.
func converted(v Value, to *types.Type) Value {
	if v.Type.Kind == types.Array {
		v = addressOf(v.Index(v.Type.FirstIndex()))
	}
	from := v.Type
	switch {
	case v.Err != nil:
		return v.As(to)
	case from.Kind == types.Pointer && to.Kind == types.Pointer:
		return convertedPointer(v, to)
	case from.Kind == types.Record && isSameRecord(from, to):
		return v.As(to)
	case from.Kind == types.Record:
		if base, isBase := baseOf(v, to); isBase {
			return base
		}
	case from.IsScalar() && to.IsScalar():
		number, err := v.Uint()
		if to.Kind == types.Boolean {
			number = min(number, 1)
		}
		return v.Constant(number, to).Failed(err)
	case isNumber(from) && isNumber(to):
		return convertedFloat(v, to)
	}
	return v.lacking("cannot be cast to " + to.Name())
}

func isNumber(t *types.Type) bool { return t.IsScalar() || t.Kind == types.Float }

func isSameRecord(a, b *types.Type) bool {
	areRecords := a.Kind == types.Record && b.Kind == types.Record
	return areRecords && a.Entry.Name() != "" && a.FullName() == b.FullName()
}

func baseOf(record Value, base *types.Type) (Value, bool) {
	return record.Base(func(t *types.Type) bool { return isSameRecord(t, base) })
}

// convertedPointer moves one between a class and its base, which need not start at the same address.
func convertedPointer(v Value, to *types.Type) Value {
	addr, err := v.Uint()
	if err != nil || addr == 0 {
		return v.Constant(addr, to).Failed(err)
	}
	if base, isBase := baseOf(v.Target(), to.Target()); isBase {
		addr, err = base.Address()
		return v.Constant(addr, to).Failed(err)
	}
	derived := v.At(addr, to.Target())
	if base, isBase := baseOf(derived, v.Type.Target()); isBase {
		// Only a virtual base is found by way of another address.
		if base.Err != nil || base.pieces[0].Number != addr {
			return v.lacking("is a virtual base, and cannot be cast to " + to.Name())
		}
		addr -= base.offset
	}
	return v.Constant(addr, to)
}

// convertedFloat is for a cast from a float, or to one. It goes by way of a double.
func convertedFloat(v Value, to *types.Type) Value {
	number, err := v.double()
	const doubleSize = 8
	isToFloat := to.Kind == types.Float
	// An integer must have every digit of what it is made from.
	losesDigits := to.Size() > doubleSize || !isToFloat && v.Type.Size() > doubleSize
	isSupported := isToFloat || to.Kind == types.Integer
	switch {
	case err != nil:
		return v.As(to).Failed(err)
	case losesDigits || !isSupported:
		return v.lacking("cannot be cast to " + to.Name() + " here")
	case isToFloat:
		return v.site.located([]expr.Piece{{Place: expr.Literal, Bytes: v.site.storedFloat(number, to.Size())}}, to)
	}
	integer := v.Constant(uint64(int64(number)), to)
	if kept, _ := integer.double(); kept != math.Trunc(number) {
		return integer.Failed(fmt.Errorf("%g does not fit into %s", number, to.Name()))
	}
	return integer
}

func (v Value) double() (float64, error) {
	if v.Type.Kind == types.Float {
		return v.float()
	}
	integer, _, err := v.integer()
	if err != nil {
		return 0, err
	}
	number, _ := new(big.Float).SetInt(integer).Float64()
	return number, nil
}

// typeNamed looks among C's own, then in the frame's source file, and then in each module. It also returns the place where it is declared.
func (s *Scope) typeNamed(name expression.Type) (t *types.Type, home *site, err error) {
	r := s.outside.Reader
	if builtin, isBuiltin := r.types.Builtin(name.String(), r.dump.Arch.HasSignedChar); isBuiltin {
		return builtin, nil, nil
	}
	if s.call != nil {
		if t, err := s.chooseType(s.call.entry.Home().Types(name.Word), name); t != nil || err != nil {
			return t, s.siteOf(s.call.module, s.call.entry), err
		}
	}
	for _, m := range s.modules {
		if m.DWARF() == nil {
			continue
		}
		if t, err := s.chooseType(r.debugInfo(m).Types(name.Word), name); t != nil || err != nil {
			return t, s.siteOf(m, debuginfo.Node{}), cmp.Or(err, checkBuild(m))
		}
	}
	return nil, nil, fmt.Errorf("no type is named %s", name)
}

// chooseType returns nil if none of the entries is the one that is named.
func (s *Scope) chooseType(entries []debuginfo.Node, name expression.Type) (*types.Type, error) {
	isTypedef := func(entry debuginfo.Node) bool { return entry.Tag() == dwarf.TagTypedef }
	entries = highestRanked(entries, func(entry debuginfo.Node) int {
		if name.IsTagged && isTypedef(entry) {
			return unranked
		}
		// In C, only a typedef can be named without a keyword.
		return rankFirst(s.nearness(entry.Path(), name.Name), isTypedef(entry))
	})
	if len(entries) == 0 {
		return nil, nil
	}
	table := s.outside.types
	first := table.Of(entries[0])
	differs := func(entry debuginfo.Node) bool {
		other := table.Of(entry)
		return !isTypedef(entry) || other.FullName() != first.FullName() || other.Size() != first.Size()
	}
	if slices.ContainsFunc(entries[1:], differs) {
		return nil, fmt.Errorf("several types are named %s; add its namespace, or choose a --frame in a file that defines it", name)
	}
	return first, nil
}
