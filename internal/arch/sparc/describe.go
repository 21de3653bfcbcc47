package sparc

import (
	"encoding/binary"

	"corestack/internal/arch"
)

var names = arch.Named("pc", "g0-7 o0-5 sp o7 l0-7 i0-5 fp i7")

// dialect is a way to write instructions.
type dialect struct {
	addressMask uint64
	// isV8 chooses the names that some instructions had before V9.
	isV8 bool
}

// speller writes one instruction out. Its methods return no text for an encoding that they do not know.
type speller struct {
	dialect
	word
	pc uint64
	op arch.Operation
}

// The values of an instruction's first two bits.
const (
	formatBranch = iota
	formatCall
	formatArithmetic
	formatMemory
)

// describe knows what a program can run: V8 and V9, VIS 1 to 4, and fused multiplies. It leaves out
// the privileged and the cryptographic instructions.
func (d dialect) describe(code []byte, pc uint64) (arch.Operation, bool) {
	if len(code) < 4 {
		return arch.Operation{}, false
	}
	s := speller{dialect: d, word: word(binary.BigEndian.Uint32(code)), pc: pc}
	s.op.Len = 4
	s.op.Text = s.spell()
	return s.op, true
}

func (s *speller) spell() string {
	switch s.word >> 30 {
	case formatBranch:
		return s.branchOrSethi()
	case formatCall:
		return join("call", s.target(s.signed(30)))
	case formatArithmetic:
		return s.arithmetic()
	}
	return s.loadOrStore()
}

// target notes and spells the address that lies a number of instructions away.
func (s *speller) target(distance int64) string {
	return s.op.RefersTo((s.pc + uint64(4*distance)) & s.addressMask)
}

// choose picks between the present name of an instruction and the one that V8 had, if that was another.
func (d dialect) choose(name, v8Name string) string {
	if d.isV8 && v8Name != "" {
		return v8Name
	}
	return name
}
