package core

import (
	"io"
	"sort"

	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// AddressSpace is one job in a z/OS dump.
type AddressSpace struct {
	Description report.ZOSDump
	Storage     *mvs.Storage
	// Code is Storage, with the pages that it lacks taken from program objects. Only instructions and
	// their descriptions may be read from it, since data may have changed once it was loaded.
	Code *mvs.Storage
	// Pages returns the address of every page that Storage holds, in order.
	Pages func() []uint64
	// Cut returns a dump with only the pages that have been read from Storage. Of the other jobs it has only the names.
	Cut func() io.Reader
	// Tasks come in the order of their TCBs, but the one that the dump was taken for is first.
	Tasks   []*Task
	Modules LoadModules

	// IsRequested says that the dump was asked for with no error at hand, as by the console's DUMP command.
	IsRequested bool
	Truncated   bool
	// InParts says that the dump is named like one of several files, so that a later one may be missing.
	InParts  bool
	Warnings []report.Warning
}

// WithoutModeBit returns the address that a 31-bit program means by a word whose top bit is set, as that of R14 is.
// It returns any other address as it is.
func (s *AddressSpace) WithoutModeBit(addr uint64) uint64 {
	const modeBit = 1 << 31
	if addr&^(modeBit-1) != modeBit || s.Storage.Dumped(addr) {
		return addr
	}
	return addr &^ modeBit
}

// Task is a z/OS thread.
type Task struct {
	// TCB is zero if the dump has the registers at an error, but no task to go with them.
	TCB   uint64
	Abend mvs.Abend
	// RequestBlocks are the addresses of its RBs, newest first.
	RequestBlocks []uint64
	// Failure is the state at the error; nil if there was none, or it is not dumped.
	Failure *TaskState
	// States are the other places where the task's registers lie, likeliest to be the program's first.
	States []TaskState
	// LacksStates says that the linkage stack, which has the likeliest of those during a PC, is not dumped.
	LacksStates bool
	// Stacked are the callers that the linkage stack holds, newest first.
	Stacked      []mvs.State
	Environments []le.Environment
}

// Failed reports whether the task is ending abnormally.
func (t *Task) Failed() bool { return t.Abend.Occurred() || t.Failure != nil }

// TaskState is a PSW with the registers that go with it.
type TaskState struct {
	mvs.State
	Source report.RegisterSource
	// InProgramCall says that the PSW follows a PC instruction, whose number is the Code.
	InProgramCall bool
}

// LoadModule is one extent of a program that the system loaded.
type LoadModule struct {
	Name, Path        string
	Start, End, Entry uint64
	// File is the program object that has the code which the dump lacks, if one was found.
	// IsUnproved says that the dump has too little of the module to compare with it.
	File       string
	IsUnproved bool
}

// LoadModules are sorted by address.
type LoadModules []LoadModule

// At returns the module that holds addr, or nil.
func (m LoadModules) At(addr uint64) *LoadModule {
	next := sort.Search(len(m), func(i int) bool { return m[i].Start > addr })
	if next == 0 || addr >= m[next-1].End {
		return nil
	}
	return &m[next-1]
}
