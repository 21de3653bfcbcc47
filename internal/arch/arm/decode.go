package arm

import "corestack/internal/arch"

// step is an instruction with what it does.
type step struct {
	*instruction
	does arch.Inst
}

// reader goes through consecutive instructions.
type reader struct {
	code    []byte
	pointer uint64
}

func (r *reader) next(ifThen ifThenState) (step, bool) {
	in, isKnown := read(r.code, r.pointer, ifThen)
	if !isKnown {
		return step{}, false
	}
	does := effectsOf(in, r.code)
	r.code = r.code[in.length:]
	r.pointer += in.length
	return step{instruction: in, does: does}, true
}

// decode takes a few instructions together where they cannot be understood apart.
func decode(code []byte, pointer uint64) (arch.Inst, bool) {
	rest := reader{code: code, pointer: pointer}
	first, isKnown := rest.next(0)
	if !isKnown {
		return arch.Inst{}, false
	}
	if isFill := string(code[:first.length]) == "\x00\x00\x00\x00"; isFill {
		return arch.Inst{Len: first.length, Padding: true}, true
	}
	if block, ok := first.arg(0).(ifThenState); ok {
		return rest.ifThenBlock(first, block)
	}
	if first.condition != always {
		return rest.conditionalRun(first), true
	}
	if inst, ok := rest.idiom(first); ok {
		return inst, true
	}
	// A PLT entry is taken as one jump, so that its slot names the callee.
	if stub, ok := decodeStub(code, first.addr, arch.StubBases{}); ok && !first.inThumb {
		first.does.Flow = arch.JumpIndirect
		first.does.Conditional = true // so that the rest of it is reached too
		first.does.Slot = stub.Slot
	}
	return first.does, true
}

// ifThenBlock joins an IT instruction with those that it governs.
func (r reader) ifThenBlock(it step, ifThen ifThenState) (arch.Inst, bool) {
	steps := []step{it}
	for ; ifThen.isInBlock(); ifThen = ifThen.next() {
		next, isKnown := r.next(ifThen)
		// Only a block's last instruction may be a transfer. A trap is allowed anywhere, and ends only one path.
		isEarly := ifThen.next().isInBlock() && next.does.Flow != arch.Next && next.does.Flow != arch.Halt
		if !isKnown || isEarly || next.name == "it" {
			return arch.Inst{}, false
		}
		steps = append(steps, next)
	}
	return join(steps), true
}

// conditionalRun joins a conditional instruction with those that follow under the same condition or its
// opposite. A pop and a branch, for one, then make a path of their own, and the frame stays on the other.
func (r reader) conditionalRun(first step) arch.Inst {
	const maxLength = 8
	steps := []step{first}
	for last := first; last.does.Flow == arch.Next && !last.changesFlags() && len(steps) < maxLength; {
		next, isKnown := r.next(0)
		if !isKnown || next.condition/2 != first.condition/2 {
			break
		}
		steps = append(steps, next)
		last = next
	}
	return join(steps)
}

// idiom recognizes the sequences that make a call or a switch of a plain jump.
func (r reader) idiom(first step) (arch.Inst, bool) {
	if readsPC := first.register(1) == pc; !readsPC {
		return arch.Inst{}, false
	}
	if first.inThumb {
		return r.relativeSwitch(first)
	}
	return r.callWithoutBLX(first)
}

// callWithoutBLX is how ARMv4 calls through a register: it sets the link register, and jumps.
func (r reader) callWithoutBLX(first step) (arch.Inst, bool) {
	if first.name != "mov" || first.register(0) != lr {
		return arch.Inst{}, false
	}
	jump, isKnown := r.next(0)
	if !isKnown || jump.does.Flow != arch.JumpIndirect || jump.condition != always {
		return arch.Inst{}, false
	}
	jump.does.Flow = arch.Call
	return join([]step{first, jump}), true
}

// relativeSwitch is gcc's for position-independent Thumb code, where a case lies before the table:
//
//	adr r2, table; ldr r3, [r2, r3, lsl #2]; add r2, r3; bx r2
func (r reader) relativeSwitch(first step) (arch.Inst, bool) {
	steps := []step{first}
	var jump decoder
	for _, name := range []string{"ldr", "add", "bx"} {
		jump.code = r.code
		next, isKnown := r.next(0)
		if !isKnown || next.name != name {
			return arch.Inst{}, false
		}
		steps = append(steps, next)
	}
	last := &steps[len(steps)-1]
	table := first.does.Constant
	if last.register(0) != first.register(0) || table != alignUp(last.addr+last.length) {
		return arch.Inst{}, false
	}
	jump.Inst = last.does
	jump.in = last.instruction
	jump.jumpByWords(table, table)
	last.does = jump.Inst
	return join(steps), true
}

// join makes one Inst of several, of which only the last may change the flow.
func join(steps []step) arch.Inst {
	last := steps[len(steps)-1]
	inst := last.does
	if last.condition != always && inst.Flow == arch.Jump {
		inst.Flow = arch.Branch
	} else if last.condition != always && inst.Flow != arch.Next {
		inst.Conditional = true
	}
	if len(steps) == 1 && len(inst.Effects) == 0 {
		return inst
	}
	inst.Len = 0
	inst.Effects = nil
	inst.Literals = nil
	inst.Padding = false
	inst.SetConstant(arch.NoReg, 0)

	// The flags that the block ends with say nothing of the instructions up to the last that changes them.
	unsure := 0
	for i, s := range steps[:len(steps)-1] {
		if s.changesFlags() {
			unsure = i + 1
		}
	}
	for i, s := range steps {
		part := arch.Part{Len: s.length, Condition: s.condition.test(), Effects: s.does.Effects, Clobbers: s.does.Clobbers}
		if i < unsure {
			part = arch.Part{Len: s.length, Clobbers: s.does.Writes()}
		}
		inst.Parts = append(inst.Parts, part)
		inst.Len += s.length
		inst.Clobbers |= s.does.Writes()
		inst.Literals = append(inst.Literals, s.does.Literals...)
	}
	return inst
}
