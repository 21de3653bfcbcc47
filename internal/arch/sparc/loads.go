package sparc

import (
	"cmp"
	"fmt"

	"corestack/internal/arch"
)

// memoryOp is a load or a store.
type memoryOp struct {
	name, v8Name string
	// clearName is for a store of g0.
	clearName string
	data      bank
	access    arch.Access
	// swaps says that it both loads and stores, and is written as a load.
	swaps bool
	// align is the least that it needs. A kernel completes an access to a double or a quad that lies on a word.
	align uint64
}

// memoryOps are listed by op3. Each has a twin that names an address space, with the bit inOtherSpace and a name that ends in "a".
var memoryOps = [...]memoryOp{
	0x00: {name: "ld", data: integer, access: arch.Read, align: 4},
	0x01: {name: "ldub", data: integer, access: arch.Read},
	0x02: {name: "lduh", data: integer, access: arch.Read, align: 2},
	0x03: {name: "ldtw", v8Name: "ldd", data: integer, access: arch.Read, align: 8},
	0x04: {name: "st", clearName: "clr", data: integer, access: arch.Write, align: 4},
	0x05: {name: "stb", clearName: "clrb", data: integer, access: arch.Write},
	0x06: {name: "sth", clearName: "clrh", data: integer, access: arch.Write, align: 2},
	0x07: {name: "sttw", v8Name: "std", data: integer, access: arch.Write, align: 8},
	0x08: {name: "ldsw", data: integer, access: arch.Read, align: 4},
	0x09: {name: "ldsb", data: integer, access: arch.Read},
	0x0a: {name: "ldsh", data: integer, access: arch.Read, align: 2},
	0x0b: {name: "ldx", data: integer, access: arch.Read, align: 8},
	0x0d: {name: "ldstub", data: integer, access: arch.Write, swaps: true},
	0x0e: {name: "stx", clearName: "clrx", data: integer, access: arch.Write, align: 8},
	0x0f: {name: "swap", data: integer, access: arch.Write, swaps: true, align: 4},
	0x20: {name: "ld", data: single, access: arch.Read, align: 4},
	0x22: {name: "ldq", data: double, access: arch.Read, align: 4},
	0x23: {name: "ldd", data: double, access: arch.Read, align: 4},
	0x24: {name: "st", data: single, access: arch.Write, align: 4},
	0x26: {name: "stq", data: double, access: arch.Write, align: 4},
	0x27: {name: "std", data: double, access: arch.Write, align: 4},
}

// More values of op3, for the instructions that use memory.
const (
	inOtherSpace = 0x10
	opLoadFSR    = 0x21
	opStoreFSR   = 0x25
	opPrefetch   = 0x2d
	opCAS        = 0x3c
	opCASX       = 0x3e
)

// loadOrStore spells the half of format 3 that uses memory, and notes the operand.
func (s *speller) loadOrStore() string {
	switch s.op3() {
	case opLoadFSR:
		return s.moveFSR(memoryOp{name: "ld", access: arch.Read, align: 4})
	case opStoreFSR:
		return s.moveFSR(memoryOp{name: "st", access: arch.Write, align: 4})
	case opPrefetch, opPrefetch | inOtherSpace:
		return s.prefetch()
	case opCAS:
		return s.compareAndSwap("cas", 4)
	case opCASX:
		return s.compareAndSwap("casx", 8)
	}
	plain := int(s.op3() &^ inOtherSpace)
	if plain >= len(memoryOps) || memoryOps[plain].name == "" {
		return ""
	}
	form := memoryOps[plain]
	return s.transfer(form, s.reg(form.data, rdAt))
}

// transfer spells a move between memory and the register that data names.
func (s *speller) transfer(form memoryOp, data string) string {
	index, offset := s.operand()
	s.op.Operands = []arch.Operand{{Access: form.access, Base: s.rs1(), Index: index, Offset: offset, Align: form.align}}

	name, address, ok := s.addressed(s.choose(form.name, form.v8Name))
	switch {
	case !ok:
		return ""
	case form.access == arch.Read || form.swaps:
		return join(name, address, data)
	case form.clearName != "" && s.rd() == arch.NoReg && !s.namesSpace():
		return join(form.clearName, address)
	}
	return join(name, data, address)
}

func (w word) namesSpace() bool { return w.op3()&inOtherSpace != 0 }

// addressed spells the address, and gives the name that goes with it.
func (w word) addressed(plainName string) (name, address string, ok bool) {
	if w.namesSpace() {
		return plainName + "a", bracketed(w.sum()) + " " + w.space(), true
	}
	return plainName, bracketed(w.sum()), !w.hasReservedBits()
}

// moveFSR is for the floating-point status register, of which rd says how much is moved.
func (s *speller) moveFSR(form memoryOp) string {
	const low32, all64, extended = 0, 1, 3
	part := s.bits(rdAt, 5)
	if part != low32 {
		form.name += "x"
	}
	switch {
	case part == low32, part == all64:
		return s.transfer(form, "%fsr")
	case part == extended && form.access == arch.Read:
		return s.transfer(form, "%efsr")
	}
	return ""
}

func (s *speller) compareAndSwap(name string, size uint64) string {
	s.op.Uses(arch.Write, s.rs1(), 0)
	s.op.Needs(size)

	address := bracketed(s.first())
	hasShorthand := !s.hasImmediate() && !s.isV8
	switch {
	case hasShorthand && s.asi() == primarySpace:
	case hasShorthand && s.asi() == primaryLittleSpace:
		name += "l"
	default:
		name += "a"
		address += " " + s.space()
	}
	return join(name, address, s.reg(integer, rs2At), s.result())
}

// prefetchKinds are listed by rd.
var prefetchKinds = [32]string{
	0: "#n_reads", 1: "#one_read", 2: "#n_writes", 3: "#one_write", 4: "#page", 16: "#invalidate", 17: "#unified",
	20: "#n_reads_strong", 21: "#one_read_strong", 22: "#n_writes_strong", 23: "#one_write_strong",
}

// prefetch notes no operand, as it cannot fault.
func (w word) prefetch() string {
	name, address, ok := w.addressed("prefetch")
	if !ok {
		return ""
	}
	kind := w.bits(rdAt, 5)
	return join(name, address, cmp.Or(prefetchKinds[kind], fmt.Sprint(kind)))
}
