// Package elf turns an ELF core into named stacks and a diagnosis.
package elf

import (
	"cmp"
	"path/filepath"

	"corestack/internal/cause"
	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/target"
)

// Core is an open core, with its modules.
type Core struct {
	Dump    *core.Dump
	Modules *module.Set
	path    string
	options target.Options
}

// WithCore runs work on a file of kind ELF.
func WithCore(file *load.File, options target.Options, work func(*Core) error) error {
	switch extra := options.ExtraFiles; {
	case len(extra) > 1:
		return report.Usage.Fail("name one core file, and at most its executable; only a z/OS dump comes in parts")
	case len(extra) == 1 && options.Files.Exe != "":
		return report.Usage.Fail("the executable is named twice, with --exe and as an argument")
	case len(extra) == 1:
		options.Files.Exe = extra[0]
	}
	dump, err := file.Core()
	if err != nil {
		return err
	}
	options.Files.DumpDir = filepath.Dir(file.Path)
	options.Files.DumpName = filepath.Base(file.Path)
	options.Files.Explain = options.Details.Explanations
	modules, err := module.NewSet(dump, options.Files)
	if err != nil {
		return err
	}
	defer modules.Close()
	return work(&Core{Dump: dump, Modules: modules, path: file.Path, options: options})
}

// Describe says what the core itself does of the process.
func (c *Core) Describe() report.Dump {
	process := &c.Dump.Process
	description := report.Dump{
		Format: c.Dump.Format, OS: c.Dump.OS, Arch: c.Dump.Arch.Name,
		PID: process.PID, Executable: process.StartedAs, Command: process.CommandLine(c.options.KeepSecrets),
		Truncated: c.Dump.MissingBytes > 0, MissingBytes: c.Dump.MissingBytes,
	}
	if main := c.Modules.Main; main != nil {
		description.Executable = cmp.Or(main.Path, description.Executable)
	}
	return description
}

// Signal returns what the core itself says of the crash, or nil if there was none.
func (c *Core) Signal() *report.Crash {
	signal := c.Dump.Signal
	if signal.Name == "" {
		return nil
	}
	return &report.Crash{Fault: signal.Fault(), Thread: c.Dump.Threads[0].ReportID()}
}

// completeSignal makes up for a missing siginfo. It starts from the signal's name each time, since a file may be given up meanwhile.
func (c *Core) completeSignal(process *lang.Process) {
	if c.Dump.OmitsSiginfo {
		recorded := core.Signal{Name: c.Dump.Signal.Name, Blocked: c.Dump.Signal.Blocked}
		c.Dump.Signal, c.Dump.Threads[0].Overshoot = cause.CompleteSignal(process, recorded)
	}
	if cause.IsAtBreakpoint(process) {
		c.Dump.Signal.Address = c.Dump.Threads[0].PC
		c.Dump.Threads[0].Overshoot = 0
	}
}

// doubt says why the core cannot tell one bug from another, if so.
func (c *Core) doubt() string {
	if IsEmulator(c.Describe().Executable) {
		return "the core is the emulator's, which ends in the same way whatever its program did"
	}
	return c.Dump.Doubt
}

// Warnings concern the core itself.
func (c *Core) Warnings() []report.Warning {
	return append(emulatorWarnings(c.Describe(), c.path), c.Dump.Warnings...)
}
