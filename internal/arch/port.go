package arch

import (
	"slices"

	"corestack/internal/memory"
)

// OS is the system that wrote a dump, as reports spell it.
type OS string

// The values of OS. Solaris stands for illumos too.
const (
	Linux   OS = "linux"
	Solaris OS = "solaris"
	NetBSD  OS = "netbsd"
	OpenBSD OS = "openbsd"
	FreeBSD OS = "freebsd"
	ZOS     OS = "zos"
)

// Title spells the system for people.
func (os OS) Title() string {
	return map[OS]string{Linux: "Linux", Solaris: "Solaris", NetBSD: "NetBSD", OpenBSD: "OpenBSD", FreeBSD: "FreeBSD", ZOS: "z/OS"}[os]
}

// Port is what differs between the CPUs of one system. The rest is known to the system's reader of notes.
type Port struct {
	// Thread is how a core's note holds a thread's registers.
	Thread Record
	// Trampolines are the code that signal handlers return to.
	Trampolines []Trampoline
	// Calls is how a thread makes a system call. It is nil where that is not known.
	Calls *SystemCalls
	// Linux has more such differences than the others.
	LinuxQuirks
	// QEMU is for the Linux cores that qemu-user writes.
	QEMU Emulation
}

// Emulation is what it takes to check a core of qemu-user's, and to make up for the siginfo that it lacks.
type Emulation struct {
	// StatusSize is that of NT_PRSTATUS; zero if it is not known.
	StatusSize uint64
	// Reorder puts the registers into the kernel's order, where some releases have their own. Optional.
	Reorder func(registers []byte) []byte
	// IsSystemCall is given one whole instruction. Optional.
	IsSystemCall func(instruction []byte) bool
	// StopsPast reports whether an instruction can raise a signal, and leave the pc after itself. Optional.
	StopsPast func(instruction []byte, signal Signal) bool
}

// OneOf returns a test for these instructions.
func OneOf(encodings ...string) func(instruction []byte) bool {
	return func(instruction []byte) bool { return slices.Contains(encodings, string(instruction)) }
}

// LinuxQuirks are the ways in which Linux on a CPU departs from the usual. All are optional.
type LinuxQuirks struct {
	Signals *SignalNames
	// CodeBeforeErrno says that si_code is the second field of a siginfo, and not the third.
	CodeBeforeErrno bool
	// TrapLacksAddress says that the siginfo of a SIGTRAP has zero for its address.
	TrapLacksAddress bool
	// PackedStatus says that the fields of NT_PRSTATUS align to two bytes.
	PackedStatus bool
	// LacksPC tells from a thread's registers that the kernel could not record its pc.
	LacksPC func(registers []byte) bool
	// Floats are the registers in NT_FPREGSET that can hold a saved general register, by word.
	Floats    []Reg
	FloatBank FloatBank
	Status    []Status
	// FaultAddressIsPage says that a memory fault reports only its page.
	FaultAddressIsPage bool
	// Traps are the instructions that leave the pc past them with no record of their own address.
	Traps []Trap
	// Misalignment is how a misaligned access is reported, if not by SIGBUS with BUS_ADRALN.
	Misalignment Raised
	// MisalignmentOvershoot is how far past such an access the pc can be, where the kernel has tried to emulate it.
	MisalignmentOvershoot uint64
	// UncodedFault is a signal that the kernel can raise for an instruction with the code of one that was sent.
	UncodedFault Signal
	// SharedSP says that the kernel may write the dumping thread's stack pointer for every thread.
	SharedSP bool
	// Roots are where cross toolchains and qemu-user keep this CPU's libraries on another machine.
	Roots []string
	// OtherABI is not supported, and has cores with the same header.
	OtherABI OtherABI
}

// OtherABI is told by the size of its NT_PRSTATUS.
type OtherABI struct {
	Name       string
	StatusSize uint64
}

// Raised is a signal with its code.
type Raised struct {
	Signal Signal
	Code   SignalCode
}

// Trap is an instruction of this length, told by the signal and the code that it raises.
type Trap struct {
	Signal Signal
	Code   SignalCode
	Length uint64
	// FirstBytes are those that it can start with. Where they are listed, they tell it from a debugger's breakpoint.
	FirstBytes []byte
}

// Trampoline is the code that a signal handler returns to.
type Trampoline struct {
	// Code has one string for each instruction. Where that would not tell it from other code, Function names it instead.
	Code     []string
	Function string
	// Interrupted reads the state that the kernel saved, given the trampoline's own registers.
	Interrupted Step
}

// Record is how a kernel saves a thread's state, in consecutive words.
type Record struct {
	// Regs has NoReg for the words that are of no use.
	Regs []Reg
	// PC is the number of the word that holds it.
	PC int
	// Thumb is that of Arm's status register, and zero elsewhere.
	Thumb int
}

// Words is the least that the record takes.
func (r Record) Words() int { return max(len(r.Regs), r.PC+1) }

// Read takes a state from the record at addr in saved. A register window that it lacks is on the stack.
func (r Record) Read(cpu *Arch, saved *memory.Words, addr uint64, stack *memory.Words, state *Context) (err error) {
	state.Regs.Load(saved, addr, 0, r.Regs...)
	if sp, ok := state.Regs.Get(cpu.SP); ok && cpu.Window != nil && !state.Regs.Known.Has(cpu.Window.Local) {
		cpu.Window.Fill(stack, cpu.StackAddress(sp), &state.Regs)
	}
	if r.Thumb != 0 {
		status, _ := saved.At(addr, int64(r.Thumb*saved.WordSize))
		state.Mode = modeFromStatus(status)
	}
	state.PC, err = saved.At(addr, int64(r.PC*saved.WordSize))
	return err
}

// At returns the Step that reads the record at an offset from a register. With
// several offsets, each but the last leads to a pointer that the next counts from.
func (r Record) At(base Reg, offsets ...int64) Step {
	return func(cpu *Arch, regs *Regs, stack *memory.Words, state *Context) error {
		addr, err := regs.Need(base)
		addr = cpu.StackAddress(addr)
		last := len(offsets) - 1
		for i := 0; i < last && err == nil; i++ {
			addr, err = stack.At(addr, offsets[i])
		}
		if err != nil {
			return err
		}
		return r.Read(cpu, stack, addr&cpu.AddressMask+uint64(offsets[last]), stack, state)
	}
}
