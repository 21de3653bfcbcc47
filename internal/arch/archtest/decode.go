package archtest

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"corestack/internal/arch"
)

// DecodeCase is an instruction and what Decode must say of it. A field that is left out must be empty in the result.
type DecodeCase struct {
	// Asm names the case. Code is the whole instruction in hex, and so gives its length.
	Asm, Code string
	// Then is what follows the instruction, in hex, where that matters.
	Then string
	// At replaces PC.
	At uint64
	// Refused says that Decode must not take Code for an instruction.
	Refused bool
	// IsPair says that Code is two instructions that count as one, so that the first alone is valid too.
	IsPair bool

	// These are as in arch.Inst. A transfer is direct if it has a Target, which is a code pointer.
	Flow        arch.Flow
	Delay       arch.Delay
	Target      uint64
	Conditional bool
	Pops        int64
	Slot        uint64
	Cases       []uint64
	TableSize   uint64
	Padding     bool
	// These each name a register. Via is not checked for a return.
	Via, OtherLink, ComparesSP string
	// Far says that FarTransfer must find this transfer. It must find no other.
	Far bool

	// Does lists the changes that are tracked, as Effects takes them.
	Does string
	// Overwrites names the other registers that the instruction writes. A call's write of the link register goes without saying.
	Overwrites string
	// MayOverwrite names those that it leaves alone, but that a cautious decoder may count too.
	MayOverwrite string
}

// Decode checks each case against the CPU's Decode and FarTransfer, and that Decode refuses it when it is cut short.
func Decode(t *testing.T, cpu *arch.Arch, cases []DecodeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Asm, func(t *testing.T) { c.check(t, cpu) })
	}
}

func (c DecodeCase) check(t *testing.T, cpu *arch.Arch) {
	pc := cmp.Or(c.At, PC)
	code := Bytes(t, c.Code)
	whole := slices.Concat(code, Bytes(t, c.Then))
	if c.Refused {
		if inst, ok := cpu.Decode(padded(whole), pc); ok {
			t.Errorf("decoded as %+v", inst)
		}
		return
	}

	for _, input := range [][]byte{whole, padded(whole)} {
		inst, ok := cpu.Decode(input, pc)
		if !ok {
			t.Fatalf("%x was refused", input)
		}
		expect(t, "length", inst.Len, uint64(len(code)))
		c.checkFlow(t, cpu, inst)
		c.checkRegisters(t, cpu, inst)
		if t.Failed() {
			return
		}
	}
	if cpu.CanAnalyze() {
		c.checkFarTransfer(t, cpu, padded(whole), pc)
	}
	for size := range len(code) {
		inst, ok := cpu.Decode(code[:size:size], pc)
		isFirstOfPair := c.IsPair && inst.Len <= uint64(size)
		if ok && !isFirstOfPair {
			t.Errorf("its first %d bytes decoded as %+v", size, inst)
		}
	}
}

func (c DecodeCase) checkFlow(t *testing.T, cpu *arch.Arch, inst arch.Inst) {
	expect(t, "flow", inst.Flow, c.Flow)
	expect(t, "delay", inst.Delay, c.Delay)
	expect(t, "direct", inst.Direct, c.Target != 0)
	if inst.Direct {
		expect(t, "target", inst.TargetPointer(), c.Target)
	}
	expect(t, "conditional", inst.Conditional, c.Conditional)
	expect(t, "pops", inst.Pops, c.Pops)
	expect(t, "slot", inst.Slot, c.Slot)
	expect(t, "cases", fmt.Sprintf("%#x", inst.Cases), fmt.Sprintf("%#x", c.Cases))
	expect(t, "table size", inst.TableSize, c.TableSize)
	expect(t, "padding", inst.Padding, c.Padding)
	expect(t, "other link", registerNames(cpu, inst.OtherLink), c.OtherLink)
	if inst.Flow != arch.Return {
		expect(t, "via", registerNames(cpu, inst.Via), c.Via)
	}
}

func (c DecodeCase) checkRegisters(t *testing.T, cpu *arch.Arch, inst arch.Inst) {
	Effects(t, cpu, inst.Effects, c.Does)
	expect(t, "compared with the stack pointer", registerNames(cpu, inst.ComparesSP), c.ComparesSP)

	required := registerSet(t, cpu, c.Overwrites)
	allowed := required | registerSet(t, cpu, c.MayOverwrite)
	if c.Flow == arch.Call {
		allowed |= arch.SetOf(cpu.Link)
	}
	if missing := required &^ inst.Clobbers; missing != 0 {
		t.Errorf("it overwrites %s, which Decode misses", registerNames(cpu, missing))
	}
	if extra := inst.Clobbers &^ allowed; extra != 0 {
		t.Errorf("it leaves %s alone, which Decode counts as overwritten", registerNames(cpu, extra))
	}
}

func (c DecodeCase) checkFarTransfer(t *testing.T, cpu *arch.Arch, code []byte, pc uint64) {
	flow, target := cpu.FarTransfer(code, pc)
	if !c.Far {
		expect(t, "far flow", flow, arch.Next)
		return
	}
	// FarTransfer does not tell a branch from a jump.
	wantFlow := arch.Jump
	if c.Flow == arch.Call {
		wantFlow = arch.Call
	}
	expect(t, "far flow", flow, wantFlow)
	expect(t, "far target", target, c.Target)
}
