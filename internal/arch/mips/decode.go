package mips

import "corestack/internal/arch"

func (a abi) decode(code []byte, pc uint64) (arch.Inst, bool) {
	w, ok := a.fetch(code, 0)
	if !ok {
		return arch.Inst{}, false
	}
	f := a.formOf(w)
	if f == nil {
		return arch.Inst{}, false
	}
	inst := arch.Inst{Len: instSize, Padding: w == nop}
	if a.decodeTransfer(&inst, code, pc) || a.decodeEffects(&inst, w) {
		return inst, true
	}
	if f.written != 0 {
		inst.Clobbers = arch.SetOf(w.register(f.written))
	}
	// Only a store at a fixed distance can be matched with a slot.
	if f.use.access == arch.Write {
		if operand := f.memoryOperand(w); operand.Index == arch.NoReg {
			inst.Do(arch.Store, operand.Base, arch.NoReg, operand.Offset)
		}
	}
	return inst, true
}

// decodeTransfer returns false for an instruction that always goes on to the next.
func (a abi) decodeTransfer(inst *arch.Inst, code []byte, pc uint64) bool {
	w, _ := a.fetch(code, 0)
	if t, isDirect := directTransfer(w, pc); isDirect {
		if t.links {
			inst.Clobbers = arch.SetOf(ra)
		}
		if t.flow != arch.Next && !a.onlyReadsPC(t, code, pc) {
			inst.Transfer(t.flow, t.target&a.WordMask())
			inst.Delay = t.delay
		}
		return true
	}
	if w.opcode() != opSpecial {
		return false
	}
	switch function := w.function(); {
	case w.jumpsToRegister():
		jumpToRegister(inst, w)
	case function == fnBreak, function == fnTEQ && w.rs() == w.rt():
		inst.Flow = arch.Halt
	default:
		return false
	}
	return true
}

// onlyReadsPC recognizes a call of what follows its delay slot, where the code goes on to compute with ra.
// Without that use, it is a function's last call, of the next function.
func (a abi) onlyReadsPC(t transfer, code []byte, pc uint64) bool {
	const searched = 8
	if !t.links || t.target != pc+2*instSize {
		return false
	}
	for i := 1; i <= searched; i++ {
		w, _ := a.fetch(code, i)
		if _, isDirect := directTransfer(w, pc); isDirect || w.jumpsToRegister() {
			return false
		}
		if w.rs() == ra || w.opcode() == opSpecial && w.rt() == ra {
			return true
		}
	}
	return false
}

func (w word) jumpsToRegister() bool {
	return w.opcode() == opSpecial && (w.function() == fnJR || w.function() == fnJALR)
}

// jumpToRegister decodes jr and jalr. The first has zero in the field where the second names its link.
func jumpToRegister(inst *arch.Inst, w word) {
	inst.Delay = arch.DelayAlways
	inst.Via = arch.SetOf(w.rs())
	inst.Clobbers = arch.SetOf(w.rd())
	switch {
	case w.rd() == ra:
		inst.Flow = arch.Call
	case w.rs() == ra:
		inst.Flow = arch.Return
	default:
		inst.Flow = arch.JumpIndirect
	}
}

// transfer is a branch, jump or call that states its target. One that does not leave has the flow Next.
type transfer struct {
	flow   arch.Flow
	delay  arch.Delay
	target uint64
	links  bool
}

// directTransfer is quick, since it is run over whole files.
func directTransfer(w word, pc uint64) (transfer, bool) {
	// These are bits of the field rt, in the branches that have no second register.
	const ifTrue, likely, links = 1 << rtAt, 2 << rtAt, 16 << rtAt
	const floatBranch = 8 // in the field rs
	t := transfer{flow: arch.Branch, delay: arch.DelayAlways, target: w.branchTarget(pc)}
	switch w.opcode() {
	case opJ:
		return transfer{flow: arch.Jump, delay: arch.DelayAlways, target: w.jumpTarget(pc)}, true
	case opJAL:
		return transfer{flow: arch.Call, delay: arch.DelayAlways, target: w.jumpTarget(pc), links: true}, true
	case opBEQ:
		if w.rs() == w.rt() {
			t.flow = arch.Jump
		}
		return t, true
	case opBNE, opBLEZ, opBGTZ:
		return t, true
	case opBEQL, opBNEL, opBLEZL, opBGTZL:
		t.delay = arch.DelayIfTaken
		return t, true
	case opCOP1:
		if w.bits(rsAt, 5) != floatBranch {
			return transfer{}, false
		}
	case opRegimm:
		if w.bits(rtAt, 5)<<rtAt&^(ifTrue|likely|links) != 0 {
			return transfer{}, false
		}
		t.links = w&links != 0
		t.flow = flowOfSignTest(w.rs(), w&ifTrue != 0, t.links)
	default:
		return transfer{}, false
	}
	if w&likely != 0 {
		t.delay = arch.DelayIfTaken
	}
	return t, true
}

// flowOfSignTest is for bltz, and for bgez if ifNotNegative. With the register zero, their outcome is certain.
func flowOfSignTest(tested arch.Reg, ifNotNegative, links bool) arch.Flow {
	isCertain := tested == arch.NoReg
	switch {
	case isCertain && !ifNotNegative && links:
		return arch.Next
	case links:
		return arch.Call
	case isCertain && ifNotNegative:
		return arch.Jump
	}
	return arch.Branch
}

// decodeEffects returns false unless the instruction is one that may build a frame.
func (a abi) decodeEffects(inst *arch.Inst, w word) bool {
	switch opcode := w.opcode(); {
	case opcode == opSpecial:
		return a.decodeSpecial(inst, w)
	case opcode == opADDIU, opcode == opADDI, opcode == opDADDIU, opcode == opDADDI:
		inst.Do(arch.Add, w.rt(), w.rs(), w.signed())
	case opcode == opORI && w.rs() == arch.NoReg:
		inst.Do(arch.Add, w.rt(), arch.NoReg, w.unsigned())
	case opcode == opORI:
		inst.Do(arch.Or, w.rt(), w.rs(), w.unsigned())
	case opcode == opLUI:
		inst.Do(arch.Add, w.rt(), arch.NoReg, w.upper())
	case a.loadsWord(w):
		inst.Do(arch.Load, w.rt(), w.rs(), w.signed())
	case a.storesWord(w):
		inst.Do(arch.Store, w.rs(), w.rt(), w.signed())
	default:
		return false
	}
	return true
}

func (a abi) decodeSpecial(inst *arch.Inst, w word) bool {
	switch w.function() {
	case fnADD, fnADDU, fnDADD, fnDADDU:
		inst.Combine(arch.Add, w.rd(), w.rs(), w.rt())
	case fnSUB, fnSUBU, fnDSUB, fnDSUBU:
		inst.Combine(arch.Sub, w.rd(), w.rs(), w.rt())
	case fnOR:
		isMove := w.rs() == arch.NoReg || w.rt() == arch.NoReg
		if !isMove {
			return false
		}
		inst.Combine(arch.Add, w.rd(), w.rs(), w.rt())
	case fnSyscall:
		inst.Clobbers = arch.SetOf(v0) | callClobbers
	default:
		return false
	}
	return true
}

// farTransfer leaves jumps out, since gcc splits off no cold parts for MIPS.
func (a abi) farTransfer(code []byte, pc uint64) (arch.Flow, uint64) {
	w, _ := a.fetch(code, 0)
	if t, _ := directTransfer(w, pc); t.flow == arch.Call && !a.onlyReadsPC(t, code, pc) {
		return arch.Call, t.target
	}
	return arch.Next, 0
}
