package arm

import (
	"slices"

	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

// transfer covers the instructions that exist to change the flow. It reports whether this is one.
func (d *decoder) transfer() bool {
	in := d.in
	switch in.name {
	case "b":
		d.branch(arch.Jump)
	case "cbz", "cbnz":
		d.branch(arch.Branch)
	case "bl", "blx":
		if via := in.register(0); via != arch.NoReg {
			d.Flow = arch.Call
			d.Via = arch.SetOf(via)
		} else {
			d.branch(arch.Call)
		}
	case "bx":
		d.jumpTo(in.register(0))
	case "tbb":
		d.jumpByOffsets(1)
	case "tbh":
		d.jumpByOffsets(2)
	case "udf", "bkpt":
		d.Flow = arch.Halt
	default:
		return false
	}
	return true
}

func (d *decoder) branch(flow arch.Flow) {
	offset, _ := d.in.lastArg().(armasm.PCRel)
	target, toThumb := d.in.branchTarget(offset)
	d.Transfer(flow, target)
	d.ToThumb = toThumb
}

func (d *decoder) jumpTo(reg arch.Reg) {
	switch reg {
	case pc: // a veneer's change from Thumb to the A32 code that follows
		d.Transfer(arch.Jump, d.in.fromAlignedPC(0))
	case lr:
		d.Flow = arch.Return
		d.Via = arch.SetOf(lr)
	default:
		d.Flow = arch.JumpIndirect
		d.Via = arch.SetOf(reg)
	}
}

// followWriteOfPC turns a load into the pc, or arithmetic on it, into the transfer that it is.
func (d *decoder) followWriteOfPC() {
	d.Clobbers &^= arch.SetOf(pc)
	d.Flow = arch.JumpIndirect
	i := slices.IndexFunc(d.Effects, func(e arch.Effect) bool { return e.Dst == pc })
	if i < 0 {
		d.findTableOfJump()
		return
	}
	write := d.Effects[i]
	if pops := write.Op == arch.Load && d.Writes().Has(sp); pops {
		// That is a pop into the link register, and a return through it.
		d.Effects[i].Dst = lr
		d.Flow = arch.Return
		return
	}
	d.Effects = slices.DeleteFunc(d.Effects, func(e arch.Effect) bool { return e.Dst == pc })
	isCopy := write.Op == arch.Add && write.Src != arch.NoReg && write.Other == arch.NoReg && write.Imm == 0
	switch {
	case d.HasConstant: // a veneer that reaches a far function
		d.Transfer(arch.Jump, d.Constant&^1)
		d.ToThumb = d.Constant&1 != 0
		d.SetConstant(arch.NoReg, 0)
	case isCopy:
		d.jumpTo(write.Src)
	default:
		d.findTableOfJump()
	}
}
