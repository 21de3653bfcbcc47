package inspect

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"corestack/internal/core"
	"corestack/internal/core/bundle"
	"corestack/internal/core/load"
	"corestack/internal/crash"
	"corestack/internal/disk"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/internal/target/ceedump"
	"corestack/internal/target/elf"
	"corestack/internal/target/zos"
)

// bundler writes what a report was made from.
type bundler struct {
	report.Bundle
	file      *load.File
	options   target.Options
	withFiles bool
}

// Bundle writes a bundle of the dump at path to the file at output.
func Bundle(path, output string, withFiles bool, options target.Options) (*report.Bundle, error) {
	b := &bundler{Bundle: report.Bundle{SchemaVersion: report.SchemaVersion, Path: output, Files: []string{}}, options: options, withFiles: withFiles}
	b.options.NotesReads = true
	return &b.Bundle, target.WithFile(path, &b.options, func(file *load.File) error {
		if err := file.Refusal(); err != nil {
			return err
		}
		b.file = file
		b.DumpSize = file.Size
		switch file.Kind {
		case load.ELF:
			return b.ofCore()
		case load.ZOSDump:
			return b.ofSpace()
		}
		return b.ofText()
	})
}

func (b *bundler) ofCore() error {
	var dumped memory.Reader
	b.options.OnStack = func(frame core.Mapping) { touch(dumped, frame) }
	return elf.WithCore(b.file, b.options, func(c *elf.Core) error {
		dumped = c.Dump.Memory
		findings, err := c.Analyze()
		if err != nil {
			return err
		}
		r := crash.Conclude(findings, b.options)
		b.Warnings = r.Warnings
		sources := c.Modules.Used()
		manifest := bundle.Manifest{AllowMismatch: b.options.Files.AllowMismatch && b.withFiles, Newer: c.Modules.Newer(), Packages: c.Modules.Packages()}
		c.Modules.StopFetching()
		c.Modules.ReadForDebuggers()
		cut, err := b.file.CutCore(c.Dump, b.secretsOf(c, r))
		if err != nil {
			return err
		}
		return b.write(manifest, cut, sources)
	})
}

// secretsOf returns what to blank in a core, or nil, and notes what the bundle then holds.
func (b *bundler) secretsOf(c *elf.Core, r *report.Report) *core.Secrets {
	b.Holds = []string{"the registers", "the stacks, with their variables", "the pages that the report read", "the command line"}
	if b.options.KeepSecrets {
		b.Holds = append(b.Holds, "the environment")
		return nil
	}
	b.Holds = append(b.Holds, "the names in the environment")
	b.LeftOut = []string{"the environment's values", "arguments that are plainly secret"}
	paths := []string{c.Dump.Process.StartedAs}
	for _, m := range c.Modules.All {
		paths = append(paths, m.Path)
	}
	for _, file := range c.Dump.Files {
		paths = append(paths, file.Path)
	}
	paths = append(paths, scriptNames(r)...)
	return c.Dump.Process.Secrets(slices.Compact(paths), cmp.Or(r.Crash, &report.Crash{}).Message)
}

// scriptNames returns the files and functions of a report's scripts. They lie in the process's memory, and variables such as PWD hold parts of them.
func scriptNames(r *report.Report) (names []string) {
	isSeen := map[*report.Frame]bool{}
	for _, thread := range r.Threads {
		for _, frame := range thread.Frames {
			if frame.IsScript() && !isSeen[frame] {
				isSeen[frame] = true
				names = append(names, frame.File, frame.Function, frame.QualifiedName)
			}
		}
	}
	return names
}

func (b *bundler) ofSpace() error {
	space, err := zos.Open(b.file, b.options)
	if err != nil {
		return err
	}
	findings, err := zos.Analyze(space, b.options)
	if err != nil {
		return err
	}
	for _, frame := range zos.TaskStacks(space) {
		touch(space.Storage, frame)
	}
	b.Warnings = crash.Conclude(findings, b.options).Warnings
	b.DumpSize = b.file.TotalSize()
	b.Holds = []string{"the registers", "the stacks, with their variables", "the pages of code and control blocks that the report read"}
	b.LeftOut = []string{"the private storage of other jobs"}
	if !b.options.KeepSecrets {
		b.LeftOut = append(b.LeftOut, "the environment's values")
	}
	return b.write(bundle.Manifest{ASID: uint16(space.Description.ASID), CodePage: b.options.CodePage}, space.Cut(), nil)
}

func (b *bundler) ofText() error {
	if b.options.KeepSecrets {
		return b.ofWholeText()
	}
	findings, text, err := ceedump.AnalyzeAndMask(b.file, b.options)
	if err != nil {
		return err
	}
	b.Warnings = crash.Conclude(findings, b.options).Warnings
	b.Holds = []string{"the text, with the names of its jobs, users and data sets", "the failing instruction and its operands"}
	b.LeftOut = []string{"other rows of storage", "the values of what looks like a variable or a password"}
	return b.write(bundle.Manifest{CodePage: b.options.CodePage}, strings.NewReader(text), nil)
}

func (b *bundler) ofWholeText() error {
	r, err := crash.AnalyzeFile(b.file, b.options)
	if err != nil {
		return err
	}
	b.Warnings = r.Warnings
	b.Holds = []string{"the whole text"}
	manifest := bundle.Manifest{CodePage: b.options.CodePage, RecordLength: b.file.RecordLength}
	return b.write(manifest, io.NewSectionReader(b.file, 0, int64(b.file.Size)), nil)
}

// touch reads a byte of each page, so that it is kept.
func touch(source memory.Reader, span core.Mapping) {
	const pageSize = 4096
	one := make([]byte, 1)
	for addr := span.Start; span.Contains(addr); addr += pageSize - addr%pageSize {
		_ = source.Read(one, addr) // what the dump lacks cannot be kept
	}
}

func (b *bundler) write(manifest bundle.Manifest, dump io.Reader, sources []bundle.Source) error {
	inputs := append(b.file.Paths(), b.options.ExtraFiles...)
	for _, source := range sources {
		inputs = append(inputs, source.Origin)
	}
	if err := checkOutput(b.Path, inputs); err != nil {
		return err
	}
	if !b.withFiles {
		sources = nil
	}
	for _, source := range sources {
		if !slices.Contains(b.Files, source.Path) {
			b.Files = append(b.Files, source.Path)
		}
	}
	err := disk.Replace(b.Path, func(w io.Writer) error {
		return bundle.Write(io.MultiWriter(w, (*counter)(&b.Size)), manifest, io.TeeReader(dump, (*counter)(&b.KeptSize)), sources)
	})
	if err != nil {
		return report.Unwritable.Fail("%s cannot be written: %v; name a file in a directory that exists and has room", b.Path, err)
	}
	return nil
}

func checkOutput(output string, inputs []string) error {
	existing, _ := os.Stat(output) // any other fault shows when it is written
	if existing == nil {
		return nil
	}
	if !existing.Mode().IsRegular() {
		return report.Usage.Fail("%s is not a regular file; name the file to write, such as crash.zip", output)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return report.Usage.Fail("%s is one of the inputs; name another file to write", output)
		}
	}
	return nil
}

// counter adds up what is written to it.
type counter uint64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
