package arch

import (
	"debug/elf"
	"fmt"
	"strings"
)

// Spelling is an instruction as a listing shows it.
type Spelling struct {
	// Text is in the GNU assembler's syntax. It has one space after the mnemonic, and writes an address as 0x1f00.
	Text string
	Len  uint64
	// Target is the address that the instruction alone gives: where it branches or calls to, or data that it counts from the pc.
	Target    uint64
	HasTarget bool
	// IsData says that the bytes are no instruction that is known, so that Text is a directive such as ".long 0x1f".
	IsData bool
	// NextIfThen is the IfThen of the Mode that the following instruction has.
	NextIfThen uint8
}

// RefersTo gives the instruction a target, and returns that as the text writes it.
func (s *Spelling) RefersTo(target uint64) string {
	s.Target = target
	s.HasTarget = true
	return fmt.Sprintf("%#x", target)
}

// OlderSyntax is how the instructions in the files of one machine are written, as plain SPARC V8 has its own names for some.
type OlderSyntax struct {
	Machine  elf.Machine
	Describe func(code []byte, pc uint64) (Operation, bool)
}

// Dialect returns the CPU as it spells the code in a file of this machine.
func (a *Arch) Dialect(machine elf.Machine) *Arch {
	if a.Older.Describe == nil || a.Older.Machine != machine {
		return a
	}
	older := *a
	older.Describe = a.Older.Describe
	return &older
}

// Spell returns the instruction at the start of code, which lies at addr. What is not one comes back as data,
// of a length that leads to the next instruction. Unless code is empty, the length is at least 1 and at most that of code.
func (a *Arch) Spell(code []byte, addr uint64, mode Mode) Spelling {
	op, _ := a.Operation(code, addr, mode)
	return op.Spelling
}

// Operation is Spell with the operands in memory. It reports whether Describe took the bytes for a whole instruction.
func (a *Arch) Operation(code []byte, addr uint64, mode Mode) (op Operation, isWhole bool) {
	if len(code) == 0 {
		return Operation{}, false
	}
	if mode.InThumb {
		op, isWhole = a.DescribeThumb(code, addr, mode.IfThen)
	} else if a.Describe != nil {
		op, isWhole = a.Describe(code, addr)
	}
	if !isWhole {
		length := op.Len
		if length == 0 || length > uint64(len(code)) {
			length = min(max(a.CodeAlign, 1), uint64(len(code)))
		}
		return Operation{Spelling: a.asData(code[:length], mode.InThumb)}, false
	}
	if op.Text == "" {
		data := a.asData(code[:op.Len], mode.InThumb)
		data.NextIfThen = op.NextIfThen
		op.Spelling = data
	}
	op.Text = strings.Join(strings.Fields(op.Text), " ")
	return op, isWhole
}

// SpellData writes bytes that are known to be no instruction, such as an entry of a switch's table.
func (a *Arch) SpellData(data []byte) Spelling { return a.asData(data, false) }

// asData writes bytes as the directive that would assemble to them, in the units that the CPU's instructions are made of.
func (a *Arch) asData(code []byte, inThumb bool) Spelling {
	directive, size := ".byte", 1
	switch {
	case a.CodeAlign >= 2 && len(code)%4 == 0 && !inThumb:
		directive, size = ".long", 4
	case a.CodeAlign >= 2 && len(code)%2 == 0:
		directive, size = ".short", 2
	}
	var units []string
	for cursor := a.Cursor(code); cursor.Len() > 0; {
		units = append(units, fmt.Sprintf("0x%0*x", 2*size, cursor.Uint(size)))
	}
	return Spelling{Text: directive + " " + strings.Join(units, ","), Len: uint64(len(code)), IsData: true}
}
