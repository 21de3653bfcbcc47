// Package core is what a dump holds: threads, memory and mappings. It knows
// nothing of unwinding. Its subpackages read the dump formats.
package core

import (
	"time"

	"corestack/internal/arch"
	"corestack/internal/memory"
	"corestack/internal/report"
)

// Dump is a dead process.
type Dump struct {
	Format report.Format
	OS     arch.OS
	Arch   *arch.Arch
	Memory memory.Reader

	Process Process
	// Signal ended the process, and struck the first thread. Its Name is empty if there was none.
	Signal  Signal
	Threads []Thread
	// Signals and SignalCodes are the system's numbering.
	Signals     *arch.SignalNames
	SignalCodes arch.SignalCodes

	Mappings Mappings
	// OmitsCode says that code may lie where no mapping is listed.
	OmitsCode bool
	// Files are the mappings that a file backs, by address. Not every dump lists them.
	Files []FileMapping
	// OffsetsUnknown says that each of the Files is a whole module, from its first byte on.
	OffsetsUnknown bool
	// SymbolTables are those that the dump holds, by the start of their module.
	SymbolTables map[uint64]SymbolTable
	// OmitsSiginfo says that a Linux core has only the signal's number, as qemu-user's do.
	OmitsSiginfo bool
	// RegistersLag says that valgrind wrote the core, so that the registers at a fault are not all up to date.
	RegistersLag bool
	// HiddenVDSO is qemu-user's own vDSO, of which its cores hold nothing. It is empty in any other dump.
	HiddenVDSO Mapping
	// Doubt, if set, says why the notes may have been misread.
	Doubt string
	// Bottoms name the functions that lie at the bottom of a stack with no mark of that.
	Bottoms []string

	// Written is when the dump's file was last changed; zero for a stream.
	Written time.Time
	// MissingBytes is how much is cut off the end of the file.
	MissingBytes uint64
	Warnings     []report.Warning
}

// Port returns what is particular to the dump's system on its CPU; nothing if that is not supported.
func (d *Dump) Port() arch.Port { return d.Arch.Ports[d.OS] }

// FaultAt returns a signal with the address that the dump's system gives a handler.
func (d *Dump) FaultAt(name arch.Signal, address uint64) Signal {
	return Signal{Name: name, HasAddress: true, Address: address, AddressIsPage: IsMemoryFault(name) && d.Port().FaultAddressIsPage}
}

// TrapOf returns the trap that raised a signal, if it is one that the kernel reports only by the pc after it.
func (d *Dump) TrapOf(signal Signal) (arch.Trap, bool) {
	for _, trap := range d.Port().Traps {
		if trap.Signal == signal.Name && trap.Code == signal.Code {
			return trap, true
		}
	}
	return arch.Trap{}, false
}

// TrapAt returns the address of such a trap.
func (d *Dump) TrapAt(signal Signal, pc uint64) (uint64, bool) {
	trap, isTrap := d.TrapOf(signal)
	return pc - trap.Length, isTrap
}

// IsMemoryFault reports whether a signal is one of the two for a bad access.
func IsMemoryFault(signal arch.Signal) bool { return signal == arch.SIGSEGV || signal == arch.SIGBUS }

// SymbolTable reads an ELF symbol table and its strings. One that is not whole is nil.
type SymbolTable func() (symbols, names []byte)

// Process holds the facts about a process that the dump states; the others are zero.
type Process struct {
	PID, ParentPID uint64
	// Command is the start of the command line, as the notes have it at CommandOffsets in the file.
	Command        string
	CommandOffsets []uint64
	// Arguments and Environment are the strings that the process started with, if the top of its stack is dumped.
	Arguments, Environment []memory.Block
	// StartedAs is the path that was executed, which may be relative or a script.
	// If the dump lacks that, it is the process's short name.
	StartedAs string
	// Entry is the program's entry point, and Loader the start of the dynamic linker.
	Entry, Loader uint64
	// Headers is where the program's own program headers lie, on Linux.
	Headers uint64
	// LoaderPath is for a dynamic linker that leaves itself off its list of libraries. LinkerData leads to that list.
	LoaderPath string
	LinkerData uint64
	// VDSO is where the kernel's own library lies.
	VDSO uint64
}

// Signal is the cause of death.
type Signal struct {
	Name arch.Signal
	// Code says why it was raised. It is empty if the dump does not say, or has a number with no name.
	Code arch.SignalCode
	// Sent says that a process sent it, so that no instruction is at fault.
	Sent bool
	// Sender is that process, if it is known.
	Sender uint64
	// Mark is set if `run` sent it.
	Mark Mark
	// Blocked are the fault signals that the thread had blocked, as a handler does its own.
	Blocked    []arch.Signal
	HasAddress bool
	Address    uint64
	// AddressIsPage says that Address is only the start of the page at fault.
	AddressIsPage bool
}

// Fault returns the signal and its address, as a report has them.
func (s Signal) Fault() report.Fault {
	fault := report.Fault{Signal: s.Name, SignalCode: s.Code, AddressIsPage: s.AddressIsPage}
	fault.Misaligned = s.Code == arch.BusAlignment
	if s.HasAddress {
		fault.Address = new(report.Address(s.Address))
	}
	return fault
}

// Thread is one thread's state.
type Thread struct {
	ID uint64
	arch.Context
	// Overshoot is how far the pc lies past the instruction at fault, for the
	// traps that the CPU reports only after stepping over it.
	Overshoot uint64
	// PCLost says that the dump lacks the pc, so that there is no frame to start from.
	PCLost bool
	// WindowLost says that the dump has the pc but lacks the register window, because the stack pointer has left its stack.
	WindowLost bool
	// Unspilled are the register windows that could not be written to the stack, as they would lie there.
	Unspilled []memory.Block
	// Call is what the notes keep of a system call, beside the registers.
	Call arch.SavedCall
	// Record and Floats read the registers as the notes hold them, for those that no walk needs. They may be nil.
	Record, Floats func() []byte
}

// FileMapping is a range of addresses that shows part of a file.
type FileMapping struct {
	Start, End uint64
	Offset     uint64
	Path       string
}
