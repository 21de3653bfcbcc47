package ppc

import (
	"golang.org/x/arch/ppc64/ppc64asm"

	"corestack/internal/arch"
)

// readsDescriptor reports whether code starts with a load from a function's descriptor, on the way to a call of that function.
// That is how ELFv1 calls through a pointer. Only such a call loads r2 from the second word of what a pointer leads to.
func (d decoder) readsDescriptor(first ppc64asm.Inst, code []byte) bool {
	const codeAt, tocAt, staticChainAt = 0, 8, 16
	const loadTOC = 0xe840_0000 | tocAt // ld r2,8(0)
	const baseShift, maxDistance = 16, 32 * 4
	offset := constant(first.Args[1])
	pointer := base(first.Args[2])
	isField := offset == codeAt || offset == tocAt || offset == staticChainAt
	if first.Op != ppc64asm.LD || !isField || pointer == arch.NoReg {
		return false
	}
	loadsTOC := false
	for at := 0; at < min(len(code), maxDistance); at += 4 {
		inst, ok := d.decode(code[at:], 0)
		switch {
		case !ok:
			return false
		case inst.Flow != arch.Next:
			return loadsTOC && !inst.Direct && inst.Flow != arch.Return
		case d.Order.Uint32(code[at:]) == loadTOC|uint32(pointer)<<baseShift:
			loadsTOC = true
		case !loadsTOC && inst.Writes().Has(pointer):
			return false // it was a pointer to something else, such as an object or its virtual table
		}
	}
	return false
}
