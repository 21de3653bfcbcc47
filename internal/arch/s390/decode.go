package s390

import (
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/arch/s390x/s390xasm"

	"corestack/internal/arch"
)

var disassemble = arch.OneAtATime(func(code []byte) (s390xasm.Inst, error) {
	var padded [6]byte // s390xasm panics on a short slice
	copy(padded[:], code)
	return s390xasm.Decode(padded[:])
})

type decoder struct{ wordSize int64 }

func (d decoder) decode(code []byte, pc uint64) (arch.Inst, bool) {
	raw, err := disassemble(code)
	if len(code) < max(raw.Len, 1) {
		return arch.Inst{}, false
	}
	inst := arch.Inst{Len: uint64(raw.Len)}
	ops := operands(raw.Args)
	switch {
	case code[0] == 0: // no opcode starts with zero; traps rely on that
		inst.Flow, inst.Padding = arch.Halt, true
	case err != nil:
		return arch.Inst{}, false
	case decodeTransfer(&inst, raw.Op, ops, pc), d.decodeFrameOp(&inst, raw.Op, ops), decodePoolOp(&inst, raw.Op, ops, pc):
	default:
		inst.Clobbers = overwritten(raw.Op, ops)
	}
	if ops.reg(0) == r15 && slices.Contains([]s390xasm.Op{s390xasm.CLGR, s390xasm.CLR, s390xasm.CLGRJ, s390xasm.CLRJ}, raw.Op) {
		inst.ComparesSP = arch.SetOf(ops.reg(1))
	}
	return inst, true
}

// Condition masks.
const never, always s390xasm.Mask = 0, 15

func decodeTransfer(inst *arch.Inst, op s390xasm.Op, ops operands, pc uint64) bool {
	switch op {
	case s390xasm.BRAS, s390xasm.BRASL:
		inst.Clobbers = arch.SetOf(ops.reg(0))
		if target := ops.target(pc); ops.reg(0) == r14 {
			inst.Transfer(arch.Call, target)
		} else if op == s390xasm.BRAS {
			inst.Transfer(arch.Jump, target) // over a literal pool
			inst.Clobbers = 0
			inst.Do(arch.Add, ops.reg(0), arch.NoReg, int64(pc+inst.Len))
		}
	case s390xasm.BASR, s390xasm.BALR, s390xasm.BASSM:
		inst.Clobbers = arch.SetOf(ops.reg(0))
		if via := ops.reg(1); via != 0 { // with r0 it only takes its own address
			inst.Flow, inst.Via = arch.Call, arch.SetOf(via)
		}
	case s390xasm.BAS, s390xasm.BAL:
		inst.Flow, inst.Clobbers = arch.Call, arch.SetOf(ops.reg(0))
	case s390xasm.BCR, s390xasm.BC, s390xasm.BIC:
		via, _, _ := ops.address()
		if op == s390xasm.BCR {
			via = ops.reg(1)
		}
		if inst.Padding = ops[0] == never; !inst.Padding && via != 0 { // with r0 it only serialises
			jumpVia(inst, via, ops[0] != always)
		}
	case s390xasm.CRB, s390xasm.CGRB, s390xasm.CIB, s390xasm.CGIB, s390xasm.CLRB, s390xasm.CLGRB, s390xasm.CLIB, s390xasm.CLGIB:
		via, _, _ := ops.address()
		jumpVia(inst, via, true)
	case s390xasm.BCT, s390xasm.BCTG, s390xasm.BXH, s390xasm.BXHG, s390xasm.BXLE, s390xasm.BXLEG:
		inst.Clobbers = arch.SetOf(ops.reg(0))
		via, _, _ := ops.address()
		jumpVia(inst, via, true)
	case s390xasm.BCTR, s390xasm.BCTGR:
		inst.Clobbers = arch.SetOf(ops.reg(0))
		if via := ops.reg(1); via != 0 { // with r0 it only counts down
			jumpVia(inst, via, true)
		}
	case s390xasm.BSM:
		if saved := ops.reg(0); saved != 0 { // any other register gets the addressing mode
			inst.Clobbers = arch.SetOf(saved)
		}
		if via := ops.reg(1); via != 0 {
			jumpVia(inst, via, false)
		}
	case s390xasm.BRC, s390xasm.BRCL:
		switch target := ops.target(pc); {
		case ops[0] == never:
			inst.Padding = true
		case target == pc+2: // into its own displacement, which is how gcc traps
			if ops[0] == always {
				inst.Flow = arch.Halt
			}
		case ops[0] == always:
			inst.Transfer(arch.Jump, target)
		default:
			inst.Transfer(arch.Branch, target)
		}
	case s390xasm.BRCT, s390xasm.BRCTG, s390xasm.BRCTH, s390xasm.BRXH, s390xasm.BRXHG, s390xasm.BRXLE, s390xasm.BRXLG:
		inst.Clobbers = arch.SetOf(ops.reg(0))
		inst.Transfer(arch.Branch, ops.target(pc))
	case s390xasm.CRJ, s390xasm.CGRJ, s390xasm.CIJ, s390xasm.CGIJ, s390xasm.CLRJ, s390xasm.CLGRJ, s390xasm.CLIJ, s390xasm.CLGIJ:
		inst.Transfer(arch.Branch, ops.target(pc))
	default:
		return false
	}
	return true
}

func jumpVia(inst *arch.Inst, via arch.Reg, conditional bool) {
	inst.Flow, inst.Via, inst.Conditional = arch.JumpIndirect, arch.SetOf(via), conditional
	if via == r14 {
		inst.Flow = arch.Return
	}
}

// farTransfer knows brasl and bras with r14, and brcl.
func farTransfer(code []byte, pc uint64) (arch.Flow, uint64) {
	const brasl, bras, brcl = 0xc0e5, 0xa7e5, 0xc004
	if len(code) < 6 {
		return arch.Next, 0
	}
	switch head, long := binary.BigEndian.Uint16(code), int32(binary.BigEndian.Uint32(code[2:])); {
	case head == brasl:
		return arch.Call, pc + 2*uint64(long)
	case head == bras:
		return arch.Call, pc + 2*uint64(long>>16)
	case head&0xff0f == brcl && head != brcl:
		return arch.Jump, pc + 2*uint64(long)
	}
	return arch.Next, 0
}

// overwritten returns the registers that any other instruction may write. It
// errs towards too many, which can only make the analysis decline.
func overwritten(op s390xasm.Op, ops operands) arch.RegSet {
	first := ops.reg(0)
	switch op {
	case s390xasm.SVC:
		return arch.SetOf(2)
	case s390xasm.LM, s390xasm.LMY, s390xasm.LMG, s390xasm.LMH:
		return arch.SetOf(registerRange(first, ops.reg(1))...)
	case s390xasm.D, s390xasm.DR, s390xasm.DL, s390xasm.DLR, s390xasm.DLG, s390xasm.DLGR,
		s390xasm.DSG, s390xasm.DSGR, s390xasm.DSGF, s390xasm.DSGFR,
		s390xasm.M, s390xasm.MR, s390xasm.MFY, s390xasm.ML, s390xasm.MLR, s390xasm.MLG, s390xasm.MLGR, s390xasm.MG, s390xasm.MGRK,
		s390xasm.SLDA, s390xasm.SLDL, s390xasm.SRDA, s390xasm.SRDL,
		s390xasm.CDS, s390xasm.CDSY, s390xasm.CDSG, s390xasm.FLOGR, s390xasm.LPQ:
		return arch.SetOf(first, first|1)
	case s390xasm.MVCL, s390xasm.MVCLE, s390xasm.CLCL, s390xasm.CLCLE:
		return arch.SetOf(first, first|1, ops.reg(1), ops.reg(1)|1)
	case s390xasm.MVST, s390xasm.CLST, s390xasm.SRST:
		return arch.SetOf(first, ops.reg(1))
	case s390xasm.C, s390xasm.CR, s390xasm.CG, s390xasm.CGR, s390xasm.CHI, s390xasm.CGHI,
		s390xasm.CL, s390xasm.CLR, s390xasm.CLG, s390xasm.CLGR, s390xasm.EX, s390xasm.EXRL:
		return 0
	}
	if strings.HasPrefix(op.String(), "st") {
		return 0
	}
	return arch.SetOf(first)
}
