package arch

import (
	"slices"

	"corestack/internal/memory"
)

// CallName is a system call as Linux names it. A variant for 64-bit times has the name of the plain call.
type CallName string

// CallArguments is how many arguments of a system call are read.
const CallArguments = 5

// SystemCalls is how a thread makes one on a CPU, and what a dump keeps of one that was cut short.
type SystemCalls struct {
	// Names lists, by number, the calls that a thread can wait in. It starts at FirstNumber.
	Names       []CallName
	FirstNumber uint64
	// Lengths are those of the instructions that make a call.
	Lengths []uint64

	Number    Reg
	Arguments [CallArguments]Reg
	// LastOnStack is where the last argument lies from the stack pointer, if it has no register.
	LastOnStack int64
	// Result is also the register of either the number or the first argument, and so overwrites one of them.
	Result Reg
	// Clobbers are the other registers that a call may change.
	Clobbers RegSet

	// OverwrittenWord is the word of a thread's note in which the kernel keeps what the result overwrote, and
	// OverwrittenReg is a register that serves for that. Both are zero if the kernel keeps it to itself.
	OverwrittenWord int
	OverwrittenReg  Reg
	// ErrorFlag marks an error, on a CPU where that can be a positive result. Optional.
	ErrorFlag Flag
	// ErrorReg serves for that where it is not zero. It too may overwrite an argument.
	ErrorReg Reg
	// NumberIn returns the number that an instruction holds itself, if it does. Optional.
	NumberIn func(instruction []byte) (uint64, bool)
}

// NameOf returns nothing for a call that no thread waits in.
func (c *SystemCalls) NameOf(number uint64) CallName {
	index := number - c.FirstNumber
	if index >= uint64(len(c.Names)) {
		return ""
	}
	return c.Names[index]
}

// Flag is a bit in a word of a thread's note.
type Flag struct {
	Word int
	Mask uint64
}

// SavedCall is what a thread's note keeps of a system call, beside the registers. The zero value says nothing.
type SavedCall struct {
	// Overwritten is what the result register held before, if IsKept.
	Overwritten uint64
	IsKept      bool
	// IsNoError says that the ErrorFlag is clear.
	IsNoError bool
}

// Saved reads that from the registers as a note holds them. c may be nil.
func (c *SystemCalls) Saved(cpu *Arch, record []byte) (saved SavedCall) {
	if c == nil || len(record) < (max(c.OverwrittenWord, c.ErrorFlag.Word)+1)*cpu.WordSize {
		return saved
	}
	if c.OverwrittenWord != 0 {
		saved.Overwritten = cpu.Word(record, c.OverwrittenWord)
		saved.IsKept = true
	}
	saved.IsNoError = c.ErrorFlag.Mask != 0 && cpu.Word(record, c.ErrorFlag.Word)&c.ErrorFlag.Mask == 0
	return saved
}

// SystemCall is one that a thread has not finished.
type SystemCall struct {
	// At is the address of its instruction.
	At uint64
	// Name is empty if the number is lost.
	Name      CallName
	Arguments [CallArguments]uint64
	// Lost marks the arguments that the result has overwritten.
	Lost [CallArguments]bool
	// Restart is how the kernel meant to go on with the call.
	Restart Restart
	// Unconfirmed says that the code is missing, so that only the registers suggest a call.
	Unconfirmed bool
	// MayHaveSucceeded says that the number is zero, and could as well be the result of another call.
	MayHaveSucceeded bool
}

// Restart is an error by which Linux tells itself how to go on with a call that it cut short. It is zero if there is none.
type Restart uint64

// The values of Restart that show whether a futex had a timeout.
const (
	RestartAsBefore     Restart = 512 // ERESTARTSYS
	RestartWithTimeLeft Restart = 516 // ERESTART_RESTARTBLOCK
)

// Stopped is what is known of a thread at the instruction where it was stopped.
type Stopped struct {
	*Context
	// Saved is zero for a state that a signal handler interrupted.
	Saved SavedCall
	// IsEmulated says that qemu-user wrote the registers. It keeps no copy of what a result overwrites, and it
	// leaves a blocked thread's registers as they were at the call, unless the thread TookSignal.
	IsEmulated, TookSignal bool
	// InHiddenVDSO says that the pc is in qemu-user's vDSO, whose code no core holds, and which does nothing but make calls.
	InHiddenVDSO bool
	// Code returns the bytes from an address on, or none.
	Code  func(addr uint64) []byte
	Stack *memory.Words
}

// The errors with which Linux cuts a call short. The ERESTART ones never reach a program.
const (
	errorInterrupted  = 4 // EINTR
	errorFirstRestart = uint64(RestartAsBefore)
	errorLastRestart  = uint64(RestartWithTimeLeft)
)

// UnfinishedCall returns the system call that a thread is in, if it is one that can wait.
//
// A thread is at the instruction if the call is to be restarted, and all its registers are then whole. Otherwise it is past
// the instruction, and the result says whether the call was cut short or had finished.
func (p *Port) UnfinishedCall(cpu *Arch, thread Stopped) (SystemCall, bool) {
	calls := p.Calls
	if calls == nil {
		return SystemCall{}, false
	}
	if thread.InHiddenVDSO {
		return calls.past(cpu, thread, thread.PC)
	}
	code := thread.Code(thread.PC)
	if len(code) == 0 {
		return calls.withoutCode(cpu, thread)
	}
	for _, length := range calls.Lengths {
		if p.isCall(code, length) {
			return calls.read(cpu, thread, thread.PC, false)
		}
	}
	for _, length := range calls.Lengths {
		if at := thread.PC - length; p.isCall(thread.Code(at), length) {
			return calls.past(cpu, thread, at)
		}
	}
	return SystemCall{}, false
}

// past is for a thread that has executed the instruction at an address.
func (c *SystemCalls) past(cpu *Arch, thread Stopped, at uint64) (SystemCall, bool) {
	failure := c.errorIn(cpu, thread)
	if failure == errorInterrupted || isRestartError(failure) {
		return c.read(cpu, thread, at, true)
	}
	if !thread.IsEmulated || thread.TookSignal {
		return SystemCall{}, false
	}
	call, ok := c.read(cpu, thread, at, false)
	call.MayHaveSucceeded = c.Number == c.Result && thread.Regs.Value[c.Result] == 0
	return call, ok
}

func (p *Port) isCall(code []byte, length uint64) bool {
	return uint64(len(code)) >= length && p.QEMU.IsSystemCall(code[:length])
}

func isRestartError(failure uint64) bool {
	return failure >= errorFirstRestart && failure <= errorLastRestart
}

// withoutCode goes by the registers alone.
func (c *SystemCalls) withoutCode(cpu *Arch, thread Stopped) (SystemCall, bool) {
	isCutShort := isRestartError(c.errorIn(cpu, thread))
	call, ok := c.read(cpu, thread, thread.PC, isCutShort)
	call.Unconfirmed = !isCutShort
	return call, ok
}

// errorIn returns the error that the result register holds. Any other result gives a number that is no error.
func (c *SystemCalls) errorIn(cpu *Arch, thread Stopped) uint64 {
	result := thread.Regs.Value[c.Result] & cpu.WordMask()
	if c.ErrorReg != 0 {
		if thread.Regs.Value[c.ErrorReg] == 0 {
			return 0
		}
		return result
	}
	negated := -result & cpu.WordMask()
	if c.ErrorFlag.Mask == 0 || negated <= errorLastRestart {
		return negated
	}
	// qemu-user leaves the flag out of some cores.
	if thread.Saved.IsNoError && !thread.IsEmulated {
		return 0
	}
	return result
}

// read takes the call whose instruction is at an address from the registers.
func (c *SystemCalls) read(cpu *Arch, thread Stopped, at uint64, hasResult bool) (SystemCall, bool) {
	regs := thread.Regs
	call := SystemCall{At: at}
	if hasResult {
		if failure := c.errorIn(cpu, thread); isRestartError(failure) {
			call.Restart = Restart(failure)
		}
		regs.Forget(c.outputs())
		if overwritten, isKept := c.overwritten(thread); isKept {
			regs.Set(c.Result, overwritten)
		}
	}
	isMissing := func(reg Reg) bool { return reg != NoReg && !thread.Regs.Known.Has(reg) }
	if slices.ContainsFunc(c.Arguments[1:], isMissing) {
		return SystemCall{}, false
	}

	for i, reg := range c.Arguments {
		value, isKnown := regs.Get(reg)
		if reg == NoReg {
			stored, err := thread.Stack.At(regs.Value[cpu.SP], c.LastOnStack)
			value, isKnown = stored, err == nil
		}
		call.Arguments[i] = value & cpu.WordMask()
		call.Lost[i] = !isKnown
	}
	number, hasNumber := c.number(&regs, thread.Code(at))
	if !hasNumber {
		return call, true
	}
	call.Name = c.NameOf(number & cpu.WordMask())
	return call, call.Name != ""
}

// outputs are the registers in which a call gives its result.
func (c *SystemCalls) outputs() RegSet {
	if c.ErrorReg == 0 {
		return SetOf(c.Result)
	}
	return SetOf(c.Result, c.ErrorReg)
}

func (c *SystemCalls) number(regs *Regs, instruction []byte) (uint64, bool) {
	if c.NumberIn == nil {
		return regs.Get(c.Number)
	}
	if len(instruction) == 0 {
		return 0, false
	}
	if number, isHeld := c.NumberIn(instruction); isHeld {
		return number, true
	}
	return regs.Get(c.Number)
}

// overwritten returns what the result register held when the call was made.
func (c *SystemCalls) overwritten(thread Stopped) (uint64, bool) {
	switch {
	case thread.IsEmulated:
		return 0, false
	case c.OverwrittenReg != 0:
		return thread.Regs.Get(c.OverwrittenReg)
	}
	return thread.Saved.Overwritten, thread.Saved.IsKept
}
