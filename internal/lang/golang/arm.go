package golang

import (
	"corestack/internal/arch"
	"corestack/internal/format/cfi"
)

// armFrame is one that Go's assembly builds for a caller in C. It pushes with MOVM, which Go's table does not count.
type armFrame struct {
	// size is that of the whole frame. The other two count from the stack pointer, and r4 is followed by r5 to r11.
	size, returnAt, r4At int64
}

// armFrames hold at each function's call. They are in runtime/sys_linux_arm.s and runtime/cgo/asm_arm.s.
var armFrames = map[string]armFrame{
	signalHandler: {size: 52, returnAt: 48, r4At: 16},
	callbackEntry: {size: 124, returnAt: 0, r4At: 16},
}

func (f armFrame) row(cpu *arch.Arch) *cfi.Row {
	const r4, r11, wordSize = 4, 11, 4
	row := &cfi.Row{
		CFA:      cfi.Rule{Kind: cfi.RegOffset, Source: cpu.SP, Offset: f.size},
		Return:   cfi.Rule{Kind: cfi.AtCFA, Offset: f.returnAt - f.size},
		BodyOnly: true,
	}
	for reg := arch.Reg(r4); reg <= r11; reg++ {
		offset := f.r4At + int64(reg-r4)*wordSize - f.size
		row.Saved = append(row.Saved, cfi.SavedReg{Reg: reg, Rule: cfi.Rule{Kind: cfi.AtCFA, Offset: offset}})
	}
	return row
}
