package arm

import (
	"strings"

	"golang.org/x/arch/arm/armasm"

	"corestack/internal/arch"
)

// describe takes an odd pc for Thumb, which armasm lacks. There it knows only where single loads and stores go.
func describe(code []byte, pc uint64) (arch.Operation, bool) {
	if pc&1 != 0 {
		return describeThumb(code)
	}
	raw, err := armasm.Decode(code, armasm.ModeARM)
	if err != nil {
		return arch.Operation{Len: 4}, len(code) >= 4
	}
	op := arch.Operation{Text: armasm.GNUSyntax(raw), Len: 4}
	access := arch.WriteIf(strings.Contains(op.Text[:min(len(op.Text), 3)], "st"))
	for _, arg := range raw.Args {
		switch mem, ok := arg.(armasm.Mem); {
		case !ok || mem.Base == armasm.PC:
		case mem.Mode == armasm.AddrPostIndex:
			op.Uses(access, arch.Reg(mem.Base), 0)
		case mem.Sign == 0:
			op.Uses(access, arch.Reg(mem.Base), int64(mem.Offset))
		case mem.Sign > 0 && mem.Shift == armasm.ShiftLeft:
			op.Operands = append(op.Operands, arch.Operand{Access: access, Base: arch.Reg(mem.Base), Index: arch.Reg(mem.Index), Shift: mem.Count})
		}
	}
	return op, true
}

func describeThumb(code []byte) (arch.Operation, bool) {
	c, op := layout.Cursor(code), arch.Operation{Len: 2}
	first := c.Uint(2)
	low := func(at int) arch.Reg { return arch.Reg(first >> at & 7) }
	access, immediate := arch.WriteIf(first>>11&1 == 0), int64(first>>6&31)
	switch first >> 12 {
	case 5:
		op.Operands = []arch.Operand{{Access: arch.WriteIf(low(9) < 3), Base: low(3), Index: low(6)}}
	case 6:
		op.Uses(access, low(3), 4*immediate)
	case 7:
		op.Uses(access, low(3), immediate)
	case 8:
		op.Uses(access, low(3), 2*immediate)
	}
	if first>>11 >= 0x1d {
		op.Len = 4
		if second := c.Uint(2); first&0xfe80 == 0xf880 && first&15 != 15 {
			op.Uses(arch.WriteIf(first>>4&1 == 0), arch.Reg(first&15), int64(second&0xfff))
		}
	}
	return op, c.Err() == nil
}
