package x86

import (
	"bytes"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// longestInstruction is the CPU's own limit.
const longestInstruction = 15

// The tables of opcodes, numbered as a vector prefix numbers them.
const (
	oneByteMap = iota
	map0F
	map0F38
	map0F3A
)

// encoding is how an instruction is laid out. The same rules hold for instructions that x86asm does not know.
type encoding struct {
	// prefixes are those before any REX or vector prefix.
	prefixes  []byte
	isVector  bool
	opcodeMap byte
	opcode    byte
	// broadcastsOrRounds is a bit of AVX-512's prefix.
	broadcastsOrRounds bool
	// rest is what follows the opcode, and restAt where that starts.
	rest   []byte
	restAt int
}

// legacyPrefixes choose a segment, a size, a lock or a repetition.
const legacyPrefixes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"

// encodingOf finds the opcode. It takes missing bytes for zeros, so a length must be checked against that of the code.
func (m *mode) encodingOf(code []byte) encoding {
	const escape, vex2, vex3, evex = 0x0f, 0xc5, 0xc4, 0x62
	padded := make([]byte, 2*longestInstruction)
	copy(padded[:longestInstruction], code)
	rest := padded
	for strings.IndexByte(legacyPrefixes, rest[0]) >= 0 {
		rest = rest[1:]
	}
	e := encoding{prefixes: padded[:len(padded)-len(rest)]}
	if m.bits == 64 && x86asm.Prefix(rest[0]).IsREX() {
		rest = rest[1:]
	}

	// On i386, the first byte of a vector prefix is also an old instruction, which has its operand in memory.
	mayBeVector := m.bits == 64 || rest[1] >= 0xc0
	opcodeAt := 0
	switch first := rest[0]; {
	case first == vex2 && mayBeVector:
		e.opcodeMap, opcodeAt = map0F, 2
	case first == vex3 && mayBeVector:
		e.opcodeMap, opcodeAt = rest[1]&0x1f, 3
	case first == evex && mayBeVector:
		e.opcodeMap, opcodeAt = rest[1]&0x07, 4
		e.broadcastsOrRounds = rest[3]&0x10 != 0
	case first == escape && rest[1] == 0x38:
		e.opcodeMap, opcodeAt = map0F38, 2
	case first == escape && rest[1] == 0x3a:
		e.opcodeMap, opcodeAt = map0F3A, 2
	case first == escape:
		e.opcodeMap, opcodeAt = map0F, 1
	}
	e.isVector = opcodeAt > 0 && rest[0] != escape
	e.opcode = rest[opcodeAt]
	e.rest = rest[opcodeAt+1:]
	e.restAt = len(padded) - len(e.rest)
	return e
}

func (e encoding) hasPrefix(prefix x86asm.Prefix) bool {
	return bytes.IndexByte(e.prefixes, byte(prefix)) >= 0
}

// address reads the ModRM byte that follows the opcode, and the SIB byte if there is one.
// It returns how many such bytes there are, and how many of displacement follow.
func (e encoding) address() (modeBytes, displacement int) {
	const needsSIB, noBase = 4, 5
	const plain, byteOffset, longOffset, inRegister = 0, 1, 2, 3
	kind, base := e.rest[0]>>6, e.rest[0]&7
	modeBytes = 1
	if kind != inRegister && base == needsSIB {
		modeBytes, base = 2, e.rest[1]&7
	}
	switch {
	case kind == byteOffset:
		return modeBytes, 1
	case kind == longOffset, kind == plain && base == noBase:
		return modeBytes, 4
	}
	return modeBytes, 0
}

// lengthByRule is for the parts of the opcode space to which instructions are still added. Elsewhere it returns zero.
func (e encoding) lengthByRule() int {
	const halfFloatMap, secondHalfFloatMap = 5, 6
	// These hold the system instructions, the hints, and the groups of fences and of random numbers.
	const growingOpcodes = "\x01\x0d\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f\xae\xc7"
	// These shuffle, shift by a constant, compare, insert and extract.
	const withImmediate = "\x70\x71\x72\x73\xc2\xc4\xc5\xc6"
	isAmong := func(opcodes string) bool { return strings.IndexByte(opcodes, e.opcode) >= 0 }

	modeBytes, displacement := e.address()
	length := e.restAt + modeBytes + displacement
	switch e.opcodeMap {
	case map0F3A:
		return length + 1
	case map0F38, halfFloatMap, secondHalfFloatMap:
		return length
	case map0F:
		if e.isVector && isAmong(withImmediate) {
			return length + 1
		}
		if e.isVector || isAmong(growingOpcodes) {
			return length
		}
	}
	return 0
}
