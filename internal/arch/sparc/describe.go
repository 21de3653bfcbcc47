package sparc

import (
	"encoding/binary"
	"fmt"
	"strings"

	"corestack/internal/arch"
)

var names = arch.Named("pc", "g0-7 o0-5 sp o7 l0-7 i0-5 fp i7")

// memoryOps are format 3's loads and stores by op3. Those from 0x10 and 0x30 on name an address space.
var memoryOps = strings.Fields(`ld ldub lduh ldd st stb sth std ldsw ldsb ldsh ldx - ldstub stx swap
	lda lduba lduha ldda sta stba stha stda ldswa ldsba ldsha ldxa - ldstuba stxa swapa
	ld ld ldq ldd st st stq std - - - - - - - -
	lda - ldqa ldda sta - stqa stda - - - - casa - casxa -`)

var divides = map[word]string{0x0d: "udivx", 0x0e: "udiv", 0x0f: "sdiv", 0x1e: "udivcc", 0x1f: "sdivcc", 0x2d: "sdivx"}

func spelled(field word) string { return "%" + names.Of(arch.Reg(field&31)) }

// second spells the second source.
func (w word) second() string {
	if w.hasImmediate() {
		return fmt.Sprint(w.signed(13))
	}
	return spelled(w)
}

// sum spells the two sources as an address.
func (w word) sum() string {
	if index, offset := w.operand(); index == arch.NoReg && offset == 0 {
		return spelled(w >> 14)
	}
	return spelled(w>>14) + " + " + w.second()
}

// describe spells loads, stores, calls, divides and traps.
func describe(code []byte, pc uint64) (arch.Operation, bool) {
	if len(code) < 4 {
		return arch.Operation{}, false
	}
	w, op := word(binary.BigEndian.Uint32(code)), arch.Operation{Spelling: arch.Spelling{Len: 4}}
	switch format := w >> 30; {
	case format == 0 && w>>22&7 == opIlltrap:
		op.Text = fmt.Sprintf("illtrap %#x", uint32(w&0x3fffff))
	case format == 1:
		op.Text = fmt.Sprintf("call %#x", pc+uint64(4*w.signed(30)))
	case format == 3:
		describeMemoryOp(&op, w)
	case format != 2:
	case divides[w.op3()] != "":
		op.Text = fmt.Sprintf("%s %s, %s, %s", divides[w.op3()], spelled(w>>14), w.second(), spelled(w>>25))
	case w.op3() == opJmpl && w.rd() == o7:
		op.Text = "call " + w.sum()
	case w.op3() == opJmpl:
		op.Text = fmt.Sprintf("jmpl %s, %s", w.sum(), spelled(w>>25))
	case w.op3() == opTrap:
		condition := strings.Fields("n e le l leu cs neg vs a ne g ge gu cc pos vc")[w>>25&15]
		op.Text = fmt.Sprintf("t%s %s", condition, strings.TrimPrefix((w&^0x1f00).sum(), "%g0 + "))
	}
	return op, true
}

func describeMemoryOp(op *arch.Operation, w word) {
	const alternateSpace, float = 0x10, 0x20
	name, data, address := memoryOps[w.op3()], spelled(w>>25), "[ "+w.sum()+" ]"
	index, offset := w.operand()
	switch number := w >> 25 & 31; {
	case name == "-":
		return
	case strings.HasPrefix(name, "cas"):
		op.Text = fmt.Sprintf("%s [ %s ], %s, %s", strings.TrimSuffix(name, "a"), spelled(w>>14), spelled(w), data)
		op.Uses(arch.Write, w.rs1(), 0)
		op.Needs(alignmentOf(name, w))
		return
	case w.op3()&(float|3) == float|1:
		name, data = name+"x"[:number&1], "%fsr"
	case w.op3()&float != 0 && w.op3()&3 != 0: // a wide register's low bit is its number's highest
		data = fmt.Sprintf("%%f%d", number&^1|number&1<<5)
	case w.op3()&float != 0:
		data = fmt.Sprintf("%%f%d", number)
	}
	if w.op3()&alternateSpace != 0 && w.hasImmediate() {
		address += " %asi"
	} else if w.op3()&alternateSpace != 0 {
		address += fmt.Sprintf(" %#x", uint32(w>>5&0xff))
	}
	if op.Text = name + " " + address + ", " + data; strings.HasPrefix(name, "st") {
		op.Text = name + " " + data + ", " + address
	}
	op.Operands = []arch.Operand{{Access: arch.WriteIf(w.op3()&4 != 0), Base: w.rs1(), Index: index, Offset: offset}}
	op.Needs(alignmentOf(name, w))
}

// alignmentOf returns the least that a load or store needs. A kernel completes one of a double or a quad that lies on a word.
func alignmentOf(name string, w word) uint64 {
	const float = 0x20
	name = strings.TrimSuffix(name, "a")
	if w.op3()&float != 0 && name != "casx" {
		return 4
	}
	switch name {
	case "lduh", "ldsh", "sth":
		return 2
	case "ld", "ldsw", "st", "swap":
		return 4
	case "ldd", "ldx", "std", "stx", "casx":
		return 8
	}
	return 0
}
