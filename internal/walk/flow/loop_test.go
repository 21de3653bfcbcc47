package flow_test

import (
	"slices"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/s390"
	"corestack/internal/arch/sparc"
	"corestack/internal/arch/x86"
	"corestack/internal/memory"
	"corestack/internal/walk/flow"
	"corestack/tools/fixture"
)

func TestLoopThrough(t *testing.T) {
	const (
		// 0: inc %eax; 2: inc %ecx; 4: jne 2; 6: jne 0; 8: inc %eax; 10: ret
		nested = "ffc0 ffc1 75fc 75f8 ffc0 c3"
		// 0: jmp *%rax; 2: inc %eax; 4: jmp 0; 6: inc %ecx; 8: ret
		cases = "ffe0 ffc0 ebfa ffc1 c3"
		// 0: inc %o0; 4: bne 0; 8: inc %o1, in the delay slot; 12: retl; 16: nop
		delayed = "90022001 12bfffff 92026001 81c3e008 01000000"
		// 0: ahi %r2,1; 4: br %r14; 6: j 0, which nothing reaches
		returning = "a72a0001 07fe a7f4fffd"
	)
	for _, test := range []struct {
		name string
		cpu  *arch.Arch
		code string
		pc   uint64
		want []uint64
	}{
		{name: "the inner loop", cpu: x86.AMD64, code: nested, pc: 2, want: []uint64{2, 4}},
		{name: "the outer loop", cpu: x86.AMD64, code: nested, pc: 0, want: []uint64{0, 2, 4, 6}},
		{name: "after both", cpu: x86.AMD64, code: nested, pc: 8},
		{name: "a case that goes round", cpu: x86.AMD64, code: cases, pc: 2, want: []uint64{0, 2, 4}},
		{name: "a case that returns", cpu: x86.AMD64, code: cases, pc: 6},
		{name: "a delay slot", cpu: sparc.V9, code: delayed, pc: 8, want: []uint64{0, 4}},
		{name: "a return is no switch", cpu: s390.Z64, code: returning, pc: 0},
	} {
		code := program{Block: memory.Block{Data: fixture.Hex(t, test.code)}}
		got, mayLoop := flow.New(test.cpu, code).LoopThrough(test.pc, test.pc)
		slices.Sort(got)
		if got = slices.Compact(got); !slices.Equal(got, test.want) || mayLoop != (test.want != nil) {
			t.Errorf("%s: got %v and %t, want %v", test.name, got, mayLoop, test.want)
		}
	}
}
