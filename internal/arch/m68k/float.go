package m68k

import (
	"math/bits"

	"corestack/internal/arch"
)

func floatBranch(d *decoder) { d.relative(arch.Branch, 2<<(d.opcode>>6&1)) }

// floatGeneral is every arithmetic and move instruction of the 68881.
func floatGeneral(d *decoder) {
	const constantROM, dynamicList = 7, 0x800
	command := d.code.Uint(2)
	format := command >> 10 & 7
	control, data := 4*int64(bits.OnesCount64(format)), 12*int64(bits.OnesCount8(uint8(command)))
	switch command >> 13 {
	case 0:
		d.Clobbers |= arch.SetOf(fp0 + arch.Reg(command>>7&7))
	case 2:
		if d.Clobbers |= arch.SetOf(fp0 + arch.Reg(command>>7&7)); format != constantROM {
			d.source(floatFormats[format].bytes)
		}
	case 3:
		const extended = 2
		if dst := d.source(floatFormats[format].bytes); format == extended && d.opcode>>3&7 == modePredecrement {
			d.Do(arch.Store, dst.reg, fp0+arch.Reg(command>>7&7), 0)
		} else {
			d.overwrite(dst)
		}
	case 4:
		d.source(control)
	case 5:
		d.overwrite(d.source(control))
	case 6, 7: // fmovem
		if area := d.source(data); command&dynamicList != 0 && area.place == atRegister {
			d.Clobbers |= arch.SetOf(area.reg)
		} else if command>>13 == 7 && d.opcode>>3&7 == modePredecrement && data > 0 {
			d.Do(arch.Store, area.reg, fp0+arch.Reg(bits.TrailingZeros8(uint8(command))), 0) // the lowest of them
		}
	}
}
