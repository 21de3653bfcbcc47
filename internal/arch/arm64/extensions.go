package arm64

import "corestack/internal/arch"

// This file decodes the instructions of PAuth_LR and SVE that bear on a frame. arm64asm has neither extension.

// decodeSigningWithPC covers PAuth_LR. A walk strips any signature, so signing and checking count as no change to lr.
func decodeSigningWithPC(inst *arch.Inst, w word) bool {
	switch {
	case w&0xffc0001f == 0x5500001f: // retaasppc and retabsppc
		inst.Flow = arch.Return
	case w&0xfffffbe0 == 0xd65f0be0: // retaasppcr and retabsppcr
		inst.Flow = arch.Return
	case w&0xffffdbff == 0xdac183fe: // paciasppc, pacibsppc, pacnbiasppc and pacnbibsppc
	case w&0xffc0001f == 0xf380001f: // autiasppc and autibsppc
	case w&0xfffff81f == 0xdac1901e: // autiasppcr and autibsppcr
	default:
		return false
	}
	return true
}

// decodeScalable covers SVE's additions of a multiple of the vectors' size, which the code does not show, and its loads and stores.
func decodeScalable(inst *arch.Inst, w word) bool {
	switch {
	case w&0xffa0f000 == 0x04205000: // addvl, addpl, addsvl and addspl
		inst.Clobbers = arch.SetOf(w.base(rd))
	case w&0x9e000000 == 0x84000000: // the loads and stores write no general register
	default:
		return false
	}
	return true
}
