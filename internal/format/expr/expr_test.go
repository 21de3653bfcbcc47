package expr_test

import (
	"errors"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/format/expr"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

// frame is 32-bit and big-endian, with r15 pointing at the word 0x11223344.
func frame() expr.Frame {
	var regs arch.Regs
	regs.Set(15, 0x8000)
	return expr.Frame{
		Regs: &regs, Bias: 0x100,
		Memory: &memory.Words{
			Layout: memory.Layout{Order: memory.BigEndian, WordSize: 4},
			Reader: memory.Block{Start: 0x8000, Data: []byte{0x11, 0x22, 0x33, 0x44}},
		},
	}
}

func TestBigEndianResults(t *testing.T) {
	for program, want := range map[string]uint64{
		"7f00 06      # breg15 0; deref":         0x11223344,
		"7f02 9402    # breg15 2; deref_size 2":  0x3344,
		"0a0102       # const2u":                 0x0102,
		"0300002000   # addr":                    0x2100,
		"2308         # plus_uconst, on the CFA": 0x9008,
		"30 31 1c     # 0 - 1, in 32 bits":       0xffffffff,
		"35 31 280001 36 # 5; 1; bra over lit6":  5,
	} {
		if got, err := frame().Eval(fixture.Hex(t, program), 0x9000); got != want || err != nil {
			t.Errorf("%s: got %#x, %v; want %#x", program, got, err, want)
		}
	}
}

func TestBadProgramsAreErrors(t *testing.T) {
	for program, want := range map[string]error{
		"7300      # breg3, which is unknown":  arch.ErrUnknownReg,
		"7f08 06   # deref of unmapped memory": memory.ErrUnmapped,
		"0c0102    # a cut operand":            memory.ErrShort,
		"31 30 1b  # division by zero":         nil,
		"31 2ffffd # an endless loop":          nil,
		"2301      # an empty stack":           nil,
		"53        # reg3, a location":         nil,
	} {
		if got, err := frame().Eval(fixture.Hex(t, program)); err == nil || want != nil && !errors.Is(err, want) {
			t.Errorf("%s: got %#x, %v", program, got, err)
		}
	}
}

type function struct{}

func (function) FrameBase() (uint64, error)                { return 0x8000, nil }
func (function) CFA() (uint64, error)                      { return 0x9000, nil }
func (function) ThreadLocal(offset uint64) (uint64, error) { return 0xa000 + offset, nil }
func (function) Address(index uint64) uint64               { return index }
func (function) AtEntry([]byte) (uint64, error)            { return 0, expr.ErrOptimizedOut }

func FuzzExpression(f *testing.F) {
	for _, program := range []string{"7f00 06", "35 31 280001 36", "9100 9304 53 9302 9e020102 9302", "a30153 9f"} {
		f.Add(fixture.Hex(f, program))
	}
	f.Fuzz(func(t *testing.T, program []byte) {
		target := frame()
		if value, err := target.Eval(program, 0x9000); err == nil && value>>32 != 0 {
			t.Fatalf("%#x is wider than a word", value)
		}
		target.Function = function{}
		if pieces := target.Locate(program); pieces[len(pieces)-1].Size != 0 {
			t.Fatalf("the pieces %v do not end", pieces)
		}
	})
}
