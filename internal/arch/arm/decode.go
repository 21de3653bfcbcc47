package arm

import "corestack/internal/arch"

// reader goes through consecutive instructions.
type reader struct {
	code    []byte
	pointer uint64
}

func (r *reader) next(ifThen ifThenState) (*decoder, bool) {
	in, isKnown := read(r.code, r.pointer, ifThen)
	if !isKnown {
		return nil, false
	}
	d := newDecoder(in, r.code)
	r.code = r.code[in.length:]
	r.pointer += in.length
	return d, true
}

// decode takes a few instructions together where they cannot be understood apart.
func decode(code []byte, pointer uint64) (arch.Inst, bool) {
	rest := reader{code: code, pointer: pointer}
	first, isKnown := rest.next(0)
	if !isKnown {
		return arch.Inst{}, false
	}
	// GNU ld fills the gaps between A32 functions with zeros.
	if isFill := string(code[:first.in.length]) == "\x00\x00\x00\x00"; isFill {
		return arch.Inst{Len: first.in.length, Padding: true}, true
	}
	if block, ok := first.in.arg(0).(ifThenState); ok {
		return rest.ifThenBlock(first, block)
	}
	if first.in.condition != always {
		return rest.conditionalRun(first), true
	}
	if inst, ok := rest.idiom(first); ok {
		return inst, true
	}
	// A PLT entry is taken as one jump, so that its slot names the callee.
	if stub, ok := decodeStub(code, first.in.addr, arch.StubBases{}); ok && !first.in.inThumb {
		first.Flow = arch.JumpIndirect
		first.Conditional = true // so that the rest of it is reached too
		first.Slot = stub.Slot
	}
	return first.Inst, true
}

// ifThenBlock joins an IT instruction with those that it governs.
func (r reader) ifThenBlock(it *decoder, ifThen ifThenState) (arch.Inst, bool) {
	steps := []*decoder{it}
	for ; ifThen.isInBlock(); ifThen = ifThen.next() {
		next, isKnown := r.next(ifThen)
		if !isKnown || next.in.name == "it" {
			return arch.Inst{}, false
		}
		// Only a block's last instruction may be a transfer. A trap is allowed anywhere, and ends only one path.
		isEarly := ifThen.next().isInBlock() && next.Flow != arch.Next && next.Flow != arch.Halt
		if isEarly {
			return arch.Inst{}, false
		}
		steps = append(steps, next)
	}
	return join(steps), true
}

// conditionalRun joins a conditional instruction with those that follow under the same condition or its
// opposite. A pop and a branch, for one, then make a path of their own, and the frame stays on the other.
func (r reader) conditionalRun(first *decoder) arch.Inst {
	const maxLength = 8
	steps := []*decoder{first}
	for last := first; last.Flow == arch.Next && !last.in.changesFlags() && len(steps) < maxLength; {
		next, isKnown := r.next(0)
		if !isKnown || next.in.condition/2 != first.in.condition/2 {
			break
		}
		steps = append(steps, next)
		last = next
	}
	return join(steps)
}

// idiom recognizes the sequences that make a call or a switch of a plain jump.
func (r reader) idiom(first *decoder) (arch.Inst, bool) {
	if readsPC := first.in.register(1) == pc; !readsPC {
		return arch.Inst{}, false
	}
	if first.in.inThumb {
		return r.relativeSwitch(first)
	}
	return r.callWithoutBLX(first)
}

// callWithoutBLX is how ARMv4 calls through a register: it sets the link register, and jumps.
func (r reader) callWithoutBLX(first *decoder) (arch.Inst, bool) {
	if first.in.name != "mov" || first.in.register(0) != lr {
		return arch.Inst{}, false
	}
	jump, isKnown := r.next(0)
	if !isKnown || jump.Flow != arch.JumpIndirect || jump.in.condition != always {
		return arch.Inst{}, false
	}
	jump.Flow = arch.Call
	return join([]*decoder{first, jump}), true
}

// relativeSwitch is gcc's for position-independent Thumb code, where a case lies before the table:
//
//	adr r2, table; ldr r3, [r2, r3, lsl #2]; add r2, r3; bx r2
func (r reader) relativeSwitch(first *decoder) (arch.Inst, bool) {
	steps := []*decoder{first}
	for _, name := range []string{"ldr", "add", "bx"} {
		next, isKnown := r.next(0)
		if !isKnown || next.in.name != name {
			return arch.Inst{}, false
		}
		steps = append(steps, next)
	}
	last := steps[len(steps)-1]
	table := first.Constant
	if last.in.register(0) != first.in.register(0) || table != alignUp(last.in.addr+last.in.length) {
		return arch.Inst{}, false
	}
	last.jumpByWords(table, table)
	return join(steps), true
}

// join makes one Inst of several, of which only the last may change the flow.
func join(steps []*decoder) arch.Inst {
	last := steps[len(steps)-1]
	inst := last.Inst
	if last.in.condition != always && inst.Flow == arch.Jump {
		inst.Flow = arch.Branch
	} else if last.in.condition != always && inst.Flow != arch.Next {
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
		if s.in.changesFlags() {
			unsure = i + 1
		}
	}
	for i, s := range steps {
		part := arch.Part{Len: s.in.length, Condition: s.in.condition.test(), Effects: s.Effects, Clobbers: s.Clobbers}
		if i < unsure {
			part = arch.Part{Len: s.in.length, Clobbers: s.Writes()}
		}
		inst.Parts = append(inst.Parts, part)
		inst.Len += s.in.length
		inst.Clobbers |= s.Writes()
		inst.Literals = append(inst.Literals, s.Literals...)
	}
	return inst
}
