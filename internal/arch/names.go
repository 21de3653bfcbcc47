package arch

import (
	"strconv"
	"strings"
)

// RegisterNames are a CPU's own names for its general registers and its pc.
type RegisterNames struct {
	// General are in DWARF's order.
	General []string
	PC      string
}

// Named lists the general registers' names. A word such as r0-15 stands for a run of them.
func Named(pc, general string) RegisterNames {
	names := RegisterNames{PC: pc}
	for word := range strings.FieldsSeq(general) {
		first, last, isRun := strings.Cut(word, "-")
		if !isRun {
			names.General = append(names.General, word)
			continue
		}
		prefix := strings.TrimRight(first, "0123456789")
		from, _ := strconv.Atoi(first[len(prefix):])
		for to, _ := strconv.Atoi(last); from <= to; from++ {
			names.General = append(names.General, prefix+strconv.Itoa(from))
		}
	}
	return names
}

// Of returns a general register's name, or nothing.
func (n RegisterNames) Of(reg Reg) string {
	if int(reg) < len(n.General) {
		return n.General[reg]
	}
	return ""
}

// Status is a register that only a listing shows, and the word of a thread's record that holds it.
type Status struct {
	Name string
	Word int
}

// FloatBank is how NT_FPREGSET holds the floating-point registers, which have consecutive DWARF numbers.
type FloatBank struct {
	First, Count, Offset, Size uint64
	// Widens says that every value is held in the register's own format. Otherwise its bytes come first.
	Widens bool
}

// FloatFormat is an encoding of long double.
type FloatFormat uint8

// The values of FloatFormat.
const (
	Binary128 FloatFormat = iota
	Extended80
	DoubleDouble
	// ForeignFloats says that not even float and double are IEEE's.
	ForeignFloats
)
