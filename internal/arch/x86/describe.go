package x86

import (
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"corestack/internal/arch"
)

// readOnly are the starts of the instructions that only read a first operand in memory.
var readOnly = []string{"CMP", "TEST", "PUSH", "CALL", "JMP", "MUL", "IMUL", "DIV", "IDIV", "LD", "VLD", "FXRSTOR", "XRSTOR"}

func (m *mode) describe(code []byte, pc uint64) (arch.Operation, bool) {
	raw, ok := m.disassemble(code)
	if !ok {
		spelling := m.spellUnknown(code)
		return arch.Operation{Spelling: spelling}, spelling.Text != ""
	}
	op := arch.Operation{Spelling: m.spell(raw, code, pc)}
	for i, arg := range raw.Args {
		mem, ok := arg.(x86asm.Mem)
		if !ok || raw.Op == x86asm.LEA || raw.Op == x86asm.NOP || mem.Segment == x86asm.FS || mem.Segment == x86asm.GS {
			continue
		}
		operand := arch.Operand{
			Access: arch.WriteIf(i == 0 && writesFirst(raw.Op)), Base: m.containingReg(mem.Base), Index: m.containingReg(mem.Index),
			Offset: mem.Disp, Shift: uint8(bits.TrailingZeros8(max(mem.Scale, 1))),
		}
		operand.Align = alignmentOf(raw)
		if mem.Base != 0 || mem.Index != 0 {
			operand.Offset = int64(int32(mem.Disp)) // x86asm leaves a long one unsigned
		}
		if mem.Base == x86asm.RIP {
			operand.Offset += int64(pc + op.Len)
		}
		op.Operands = append(op.Operands, operand)
	}
	switch raw.Op {
	case x86asm.PUSH, x86asm.CALL:
		op.Uses(arch.Write, m.sp, -m.slot())
	case x86asm.POP, x86asm.RET:
		op.Uses(arch.Read, m.sp, 0)
	case x86asm.LEAVE:
		op.Uses(arch.Read, m.fp, 0)
	}
	return op, true
}

// alignmentOf is for vectors. SSE needs them aligned unless an instruction says otherwise, and AVX only if it says so.
func alignmentOf(raw x86asm.Inst) uint64 {
	const sseSize = 16
	name := raw.Op.String()
	startsWith := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
	}
	if raw.MemBytes < sseSize {
		return 0
	}
	if startsWith("VMOVAP", "VMOVDQA", "VMOVNT") {
		return uint64(raw.MemBytes)
	}
	if raw.MemBytes != sseSize || startsWith("V", "MOVUP", "MOVDQU", "LDDQU", "PCMPESTR", "PCMPISTR") {
		return 0
	}
	return sseSize
}

func writesFirst(op x86asm.Op) bool {
	name := op.String()
	if name[0] == 'F' {
		return strings.Contains(name, "ST") && !strings.Contains(name, "RSTOR") || strings.Contains(name, "SAVE")
	}
	return strings.HasPrefix(name, "CMPXCHG") || op != x86asm.BT && !slices.ContainsFunc(readOnly, func(start string) bool { return strings.HasPrefix(name, start) })
}
