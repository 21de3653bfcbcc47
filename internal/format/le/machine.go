package le

import "corestack/internal/format/mvs"

// machineLayout has the offsets in a machine state block, which records a program at an interruption.
type machineLayout struct {
	registers         uint64
	psw               uint64
	instructionLength uint64
	interruptCode     uint64
	failingAddress    uint64
}

var (
	machine31 = machineLayout{registers: 0x08, psw: 0x48, instructionLength: 0x50, interruptCode: 0x52, failingAddress: 0x54}
	machine64 = machineLayout{registers: 0x08, psw: 0x88, instructionLength: 0x98, interruptCode: 0x9a, failingAddress: 0xa0}
)

// machineState decodes the machine state block at addr. It returns nil if there is none.
func machineState(s *mvs.Storage, addr uint64, mode mvs.Mode) *mvs.State {
	// The sources differ on the eyecatcher, so both are accepted.
	if !s.Is(addr, 0, "ZMCH") && !s.Is(addr, 0, "CMCH") {
		return nil
	}
	layout := machine31
	if mode == mvs.Mode64 {
		layout = machine64
	}
	wordSize := mode.WordSize()
	psw, ok := s.ReadPSW(addr+layout.psw, 2*wordSize)
	if !ok {
		return nil
	}
	state := &mvs.State{
		PSW:  psw,
		Regs: s.Registers(addr+layout.registers, wordSize),
		Interruption: mvs.Interruption{
			Length: s.Field(addr, layout.instructionLength, 2),
			Code:   s.Field(addr, layout.interruptCode, 2),
		},
	}
	state.NoteFault(s.Uint(addr+layout.failingAddress, wordSize))
	return state
}

// abendOf returns the abend that a machine state stands for: the one that the program asked for, or that of its program check.
func abendOf(state *mvs.State) mvs.Abend {
	// The ABEND macro passes its operands in these registers.
	const (
		completionRegister = 1
		reasonRegister     = 15
	)
	if !state.IsAbendCall() {
		return state.Abend()
	}
	regs := &state.Regs
	return mvs.CompletionWord(regs.Value[completionRegister], regs.Value[reasonRegister], regs.Known.Has(reasonRegister))
}
