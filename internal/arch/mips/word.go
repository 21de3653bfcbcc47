package mips

import (
	"corestack/internal/arch"
	"corestack/internal/memory"
)

// instSize is that of every instruction.
const instSize = 4

// word is an instruction. The fields have their names in the MIPS64 manual, volume II.
type word uint32

// Where the fields start.
const (
	opcodeAt = 26
	rsAt     = 21
	rtAt     = 16
	rdAt     = 11
	saAt     = 6
)

// Major opcodes.
const (
	opSpecial word = 0x00
	opRegimm  word = 0x01
	opJ       word = 0x02
	opJAL     word = 0x03
	opBEQ     word = 0x04
	opBNE     word = 0x05
	opBLEZ    word = 0x06
	opBGTZ    word = 0x07
	opADDI    word = 0x08
	opADDIU   word = 0x09
	opORI     word = 0x0d
	opLUI     word = 0x0f
	opCOP1    word = 0x11
	opBEQL    word = 0x14
	opBNEL    word = 0x15
	opBLEZL   word = 0x16
	opBGTZL   word = 0x17
	opDADDI   word = 0x18
	opDADDIU  word = 0x19
	opLW      word = 0x23
	opSW      word = 0x2b
	opLD      word = 0x37
	opSD      word = 0x3f
)

// Functions of opSpecial.
const (
	fnJR      word = 0x08
	fnJALR    word = 0x09
	fnSyscall word = 0x0c
	fnBreak   word = 0x0d
	fnADD     word = 0x20
	fnADDU    word = 0x21
	fnSUB     word = 0x22
	fnSUBU    word = 0x23
	fnOR      word = 0x25
	fnDADD    word = 0x2c
	fnDADDU   word = 0x2d
	fnDSUB    word = 0x2e
	fnDSUBU   word = 0x2f
	fnTEQ     word = 0x34
)

const nop word = 0

func (w word) bits(lowest, count int) word { return w >> lowest & (1<<count - 1) }

func (w word) opcode() word   { return w >> opcodeAt }
func (w word) function() word { return w.bits(0, 6) }
func (w word) rs() arch.Reg   { return w.register(rsAt) }
func (w word) rt() arch.Reg   { return w.register(rtAt) }
func (w word) rd() arch.Reg   { return w.register(rdAt) }

// register maps zero, which reads as that and ignores writes, to NoReg.
func (w word) register(at int) arch.Reg {
	if reg := arch.Reg(w.bits(at, 5)); reg != zero {
		return reg
	}
	return arch.NoReg
}

func (w word) signed() int64   { return int64(int16(w)) }
func (w word) unsigned() int64 { return int64(uint16(w)) }

// upper is the value that lui gives.
func (w word) upper() int64 { return w.signed() << 16 }

// branchTarget counts from the delay slot.
func (w word) branchTarget(pc uint64) uint64 { return pc + instSize + uint64(instSize*w.signed()) }

// jumpTarget lies in the same 256 MiB as the delay slot.
func (w word) jumpTarget(pc uint64) uint64 {
	const indexBits, regionSize = 26, 1 << 28
	return (pc+instSize)&^(regionSize-1) | uint64(instSize*w.bits(0, indexBits))
}

// abi is o32 or n64, in one byte order.
type abi struct{ memory.Layout }

func (a abi) isN64() bool { return a.WordSize == 8 }

// choose picks between what o32 and n64 have.
func choose[T any](a abi, o32, n64 T) T {
	if a.isN64() {
		return n64
	}
	return o32
}

// fetch returns the index'th instruction of code.
func (a abi) fetch(code []byte, index int) (word, bool) {
	if len(code) < (index+1)*instSize {
		return 0, false
	}
	return word(a.Order.Uint32(code[index*instSize:])), true
}

// encode returns an instruction's bytes.
func (a abi) encode(w word) string {
	code := make([]byte, instSize)
	a.Order.Standard().PutUint32(code, uint32(w))
	return string(code)
}

// These report whether an instruction works on a whole pointer.
func (a abi) loadsWord(w word) bool     { return w.opcode() == choose(a, opLW, opLD) }
func (a abi) storesWord(w word) bool    { return w.opcode() == choose(a, opSW, opSD) }
func (a abi) addsImmediate(w word) bool { return w.opcode() == choose(a, opADDIU, opDADDIU) }
