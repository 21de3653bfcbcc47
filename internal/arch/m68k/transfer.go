package m68k

import (
	"corestack/internal/arch"
)

// branch is bra, bsr and the conditional branches.
func branch(flow arch.Flow) func(*decoder) {
	return func(d *decoder) {
		switch short := int8(d.opcode); short {
		case 0:
			d.relative(flow, 2)
		case -1:
			d.relative(flow, 4)
		default:
			d.Transfer(flow, d.pc+2+uint64(short))
		}
	}
}

// relative consumes a displacement that counts from its own address.
func (d *decoder) relative(flow arch.Flow, size int) {
	from := d.pc + d.code.Pos()
	d.Transfer(flow, from+uint64(d.code.Int(size)))
}

func countAndBranch(d *decoder) {
	writesLowReg(d)
	d.relative(arch.Branch, 2)
}

// returnAndPop is rtd, which takes the arguments off the stack too.
func returnAndPop(d *decoder) {
	d.Flow = arch.Return
	d.Pops = d.code.Int(2)
}

// jump is jmp and jsr; indirect is the flow when the code does not state the target.
func jump(direct, indirect arch.Flow) func(*decoder) {
	return func(d *decoder) {
		target := d.source(4)
		d.invalid = d.invalid || target.place == inRegister || target.place == immediate || len(d.Effects) > 0
		if target.place == atAddress {
			d.Transfer(direct, uint64(target.value))
			return
		}
		d.Flow = indirect
		if target.place == atRegister && target.value == 0 {
			d.Via = arch.SetOf(target.reg)
		}
		if indirect == arch.JumpIndirect {
			d.readSwitchTable()
		}
	}
}

// readSwitchTable reads the offsets that follow "jmp (2,pc,Xn)". The table ends where its first case starts.
func (d *decoder) readSwitchTable() {
	const jumpIndexed, maxTable = 0x4efb, 0x2000
	table := d.code
	table.Seek(2)
	if extension := table.Uint(2); d.opcode != jumpIndexed || extension&0x7ff != 2 {
		return
	}
	start, size := d.pc+4, int64(maxTable)
	for at := int64(0); at < size && table.Len() >= 2; at += 2 {
		offset := table.Int(2)
		if offset%2 != 0 || offset >= 0 && offset <= at {
			break
		}
		if offset > 0 {
			size = min(size, offset)
		}
		d.Cases, d.TableSize = append(d.Cases, start+uint64(offset)), uint64(at+2)
	}
}

// farTransfer knows bsr, jsr and the long branches. The 8-bit forms are too like data.
func farTransfer(code []byte, pc uint64) (arch.Flow, uint64) {
	const bsrLong, bsrWord, jsrAbsolute, jsrRelative, branchLong = 0x61ff, 0x6100, 0x4eb9, 0x4eba, 0x60ff
	if len(code) < 6 {
		return arch.Next, 0
	}
	switch opcode, long := layout.Order.Uint16(code), int32(layout.Order.Uint32(code[2:])); {
	case opcode == bsrLong:
		return arch.Call, pc + 2 + uint64(long)
	case opcode == bsrWord, opcode == jsrRelative:
		return arch.Call, pc + 2 + uint64(long>>16)
	case opcode == jsrAbsolute:
		return arch.Call, uint64(uint32(long))
	case opcode&0xf0ff == branchLong:
		return arch.Jump, pc + 2 + uint64(long)
	}
	return arch.Next, 0
}
