package x86

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// numberStackTop writes st(0) where a field of the instruction names that register, and st where it is implied.
func numberStackTop(operands []string, raw x86asm.Inst) {
	if len(operands) == 0 || slices.ContainsFunc(operands, func(text string) bool { return text != "%st" }) {
		return
	}
	const directionMask, intoField = 0x05, 0x04 // the opcodes dc and de, whose result goes to the register that is named
	opcode := raw.Opcode >> 24
	if len(operands) == 2 && opcode&directionMask == intoField {
		operands[1] = "%st(0)"
	} else {
		operands[0] = "%st(0)"
	}
}

// dropSign writes an immediate in as many bits as the operation has.
func (m *mode) dropSign(operands []string, raw x86asm.Inst, value x86asm.Imm) {
	at := slices.IndexFunc(operands, func(text string) bool { return text[0] == '$' })
	if value >= 0 || at < 0 {
		return
	}
	bits := raw.DataSize
	switch first := raw.Args[0].(type) {
	case x86asm.Mem:
		bits = 8 * raw.MemBytes
	case x86asm.Reg:
		if first < x86asm.AX {
			bits = 8
		}
	case x86asm.Imm:
		if raw.Op == x86asm.PUSH && bits == 32 {
			bits = m.bits
		}
	}
	operands[at] = fmt.Sprintf("$%#x", uint64(value)&(1<<bits-1))
}

// respellAddress writes a displacement of zero and a scale of one, and no index where there is none.
func (m *mode) respellAddress(operands []string, raw x86asm.Inst, encoded encoding, mem x86asm.Mem) {
	// These are ins, outs, movs, cmps, stos, lods, scas and xlat, whose addresses are implied.
	const stringOpcodes = "\x6c\x6d\x6e\x6f\xa4\xa5\xa6\xa7\xaa\xab\xac\xad\xae\xaf\xd7"
	isString := encoded.opcodeMap == oneByteMap && strings.IndexByte(stringOpcodes, encoded.opcode) >= 0
	at := slices.IndexFunc(operands, isAddress)
	if isString || at < 0 || raw.AddrSize == 16 {
		return
	}
	text, mask, hasMask := strings.Cut(operands[at], "{")
	start := strings.LastIndexAny(text, "*:") + 1
	offset, registers, _ := strings.Cut(strings.TrimSuffix(text[start:], ")"), "(")

	_, displacement := encoded.address()
	isAbsolute := mem.Base == 0 && mem.Index == 0
	if offset == "" && (displacement > 0 || isAbsolute) {
		offset = "0x0"
	}
	parts := strings.Split(registers, ",")
	switch {
	case isAbsolute:
		parts = nil
	case mem.Index == 0 && mem.Scale <= 1 && (m.bits == 64 || mem.Base == x86asm.ESP):
		parts = parts[:1]
	case len(parts) == 2:
		parts = append(parts, "1")
	}

	operands[at] = text[:start] + offset
	if parts != nil {
		operands[at] += "(" + strings.Join(parts, ",") + ")"
	}
	if hasMask {
		operands[at] += "{" + mask
	}
}

// isAddress tells an operand in memory from a register, an immediate or a rounding mode.
func isAddress(operand string) bool {
	operand = strings.TrimPrefix(operand, "*")
	return operand == "" || strings.Contains(operand, ":") || !strings.ContainsAny(operand[:1], "%${")
}
