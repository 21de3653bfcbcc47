package s390

import (
	"slices"
	"strings"

	"golang.org/x/arch/s390x/s390xasm"

	"corestack/internal/arch"
)

// spell writes an instruction with s390xasm's names. It joins the operands itself, as s390xasm garbles some addresses.
func spell(raw s390xasm.Inst, pc uint64) (spelling arch.Spelling) {
	for i, arg := range raw.Args {
		raw.Args[i] = withTrueSign(raw.Op, arg)
	}
	name, args := extendedMnemonic(raw)

	var texts []string
	for len(args) > 0 {
		text, used := args[0].String(pc), 1
		if distance, isRelative := relative(args[0]); isRelative {
			text = spelling.RefersTo(pc + uint64(distance))
		} else if isDisplacement(args[0]) {
			used += slices.IndexFunc(args, isBase)
			text = spellAddress(args[:used])
		}
		texts = append(texts, text)
		args = args[used:]
	}
	spelling.Text = strings.TrimSpace(name + " " + strings.Join(texts, ","))
	spelling.Len = uint64(raw.Len)
	return spelling
}

func isBase(arg s390xasm.Arg) bool {
	_, ok := arg.(s390xasm.Base)
	return ok
}

func isDisplacement(arg s390xasm.Arg) bool {
	switch arg.(type) {
	case s390xasm.Disp12, s390xasm.Disp20:
		return true
	}
	return false
}

// spellAddress is given a displacement, perhaps an index or a length, and a base.
func spellAddress(parts []s390xasm.Arg) string {
	displacement := parts[0].String(0)
	base := parts[len(parts)-1].(s390xasm.Base)
	baseText := (s390xasm.R0 + s390xasm.Reg(base)).String(0)
	switch {
	case len(parts) > 2 && parts[1] != s390xasm.X0:
		return displacement + "(" + parts[1].String(0) + "," + baseText + ")"
	case base != s390xasm.B0:
		return displacement + "(" + baseText + ")"
	}
	return displacement
}

// withTrueSign mends the immediates that s390xasm takes for signed and are not, and the other way round.
func withTrueSign(op s390xasm.Op, arg s390xasm.Arg) s390xasm.Arg {
	// These combine bits, or load them with no sign.
	isLogical := hasPrefix(op.String(), "ni", "oi", "xi", "ii", "lli")
	switch value := arg.(type) {
	case s390xasm.Sign8:
		if isLogical {
			return s390xasm.Imm(uint8(value))
		}
	case s390xasm.Sign16:
		if isLogical {
			return s390xasm.Imm(uint16(value))
		}
	case s390xasm.Sign32:
		if isLogical {
			return s390xasm.Imm(uint32(value))
		}
	case s390xasm.Imm:
		switch op {
		case s390xasm.MVHHI, s390xasm.MVHI, s390xasm.MVGHI, s390xasm.LOCHI, s390xasm.LOCGHI, s390xasm.LOCHHI,
			s390xasm.VREPI, s390xasm.VLEIB, s390xasm.VLEIH, s390xasm.VLEIF, s390xasm.VLEIG:
			return s390xasm.Sign16(value)
		case s390xasm.ALSIH, s390xasm.ALSIHN:
			return s390xasm.Sign32(value)
		}
	}
	return arg
}

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
