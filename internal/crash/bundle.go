package crash

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"corestack/internal/core"
	"corestack/internal/core/bundle"
	"corestack/internal/core/load"
	"corestack/internal/disk"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/target/ceedump"
)

// bundler writes what a report was made from.
type bundler struct {
	report.Bundle
	file      *load.File
	options   Options
	withFiles bool
}

// Bundle writes to target a bundle of the dump at path.
func Bundle(path, target string, withFiles bool, options Options) (*report.Bundle, error) {
	options.notesReads = true
	b := bundler{Bundle: report.Bundle{SchemaVersion: report.SchemaVersion, Path: target, Files: []string{}}, withFiles: withFiles}
	return &b.Bundle, WithFile(path, &options, func(file *load.File) error {
		b.file, b.options, b.DumpSize = file, options, file.Size
		switch err := file.Refusal(); {
		case err != nil:
			return err
		case file.Kind == load.ELF:
			return withCore(file, options, b.ofCore)
		case file.Kind == load.ZOSDump:
			return b.ofSpace()
		}
		r, err := analyzeText(file, options)
		if err != nil {
			return err
		}
		b.Warnings = r.Warnings
		return b.ofText()
	})
}

func (b *bundler) ofText() error {
	data, err := readText(b.file, b.options)
	if err != nil {
		return err
	}
	if b.options.KeepSecrets {
		b.Holds = []string{"the whole text"}
		return b.write(bundle.Manifest{CodePage: b.options.CodePage, RecordLength: b.file.RecordLength}, bytes.NewReader(data), nil)
	}
	text, err := ceedump.WithoutSecrets(data, b.file.RecordLength, b.options.CodePage.Table())
	if err != nil {
		return b.file.Failure(err)
	}
	b.Holds = []string{"the text, with the names of its jobs, users and data sets"}
	b.LeftOut = []string{"rows of storage", "the values of what looks like a variable or a password"}
	return b.write(bundle.Manifest{}, strings.NewReader(text), nil)
}

func (b *bundler) ofCore(dump *core.Dump, modules *module.Set) error {
	b.options.onStack = func(span core.Mapping) { touch(dump.Memory, span) }
	r, err := analyzeCore(dump, modules, b.file.Path, b.options)
	if err != nil {
		return err
	}
	b.Warnings = r.Warnings
	sources := modules.Used()
	manifest := bundle.Manifest{AllowMismatch: b.options.Files.AllowMismatch && b.withFiles, Newer: modules.Newer()}
	modules.StopFetching()
	modules.ReadForDebuggers()

	var secrets *core.Secrets
	b.Holds = []string{"the registers", "the stacks, with their variables", "the pages that the report read", "the command line"}
	if b.options.KeepSecrets {
		b.Holds = append(b.Holds, "the environment")
	} else {
		secrets = dump.Process.Secrets(recordedPaths(dump, modules), cmp.Or(r.Crash, &report.Crash{}).Message)
		b.Holds = append(b.Holds, "the names in the environment")
		b.LeftOut = []string{"the environment's values", "arguments that are plainly secret"}
	}
	cut, err := b.file.CutCore(dump, secrets)
	if err != nil {
		return err
	}
	return b.write(manifest, cut, sources)
}

func recordedPaths(dump *core.Dump, modules *module.Set) []string {
	paths := []string{dump.Process.StartedAs}
	for _, m := range modules.All {
		paths = append(paths, m.Path)
	}
	for _, file := range dump.Files {
		paths = append(paths, file.Path)
	}
	return slices.Compact(paths)
}

func (b *bundler) ofSpace() error {
	space, err := b.file.AddressSpace(b.options.Further, b.options.zos())
	if err != nil {
		return err
	}
	r, err := analyzeSpace(space, b.options)
	if err != nil {
		return err
	}
	for _, span := range taskStacks(space) {
		touch(space.Storage, span)
	}
	b.Warnings, b.DumpSize = r.Warnings, b.file.TotalSize()
	b.Holds = []string{"the registers", "the stacks, with their variables", "the pages of code and control blocks that the report read"}
	b.LeftOut = []string{"the private storage of other jobs"}
	if !b.options.KeepSecrets {
		b.LeftOut = append(b.LeftOut, "the environment's values")
	}
	return b.write(bundle.Manifest{ASID: uint16(space.Description.ASID), CodePage: b.options.CodePage}, space.Cut(), nil)
}

// touch reads a byte of each page, so that it is kept.
func touch(source memory.Reader, span core.Mapping) {
	const pageSize = 4096
	for one, addr := make([]byte, 1), span.Start; span.Contains(addr); addr += pageSize - addr%pageSize {
		_ = source.Read(one, addr) // what the dump lacks cannot be kept
	}
}

func (b *bundler) write(manifest bundle.Manifest, dump io.Reader, sources []bundle.Source) error {
	inputs := append(b.file.Paths(), b.options.Further...)
	for _, source := range sources {
		if inputs = append(inputs, source.Path); b.withFiles && !slices.Contains(b.Files, source.Path) {
			b.Files = append(b.Files, source.Path)
		}
	}
	if !b.withFiles {
		sources = nil
	}
	if err := checkTarget(b.Path, inputs); err != nil {
		return err
	}
	err := disk.Replace(b.Path, func(w io.Writer) error {
		return bundle.Write(io.MultiWriter(w, (*counter)(&b.Size)), manifest, io.TeeReader(dump, (*counter)(&b.KeptSize)), sources)
	})
	if err != nil {
		return report.Unwritable.Fail("%s cannot be written: %v; name a file in a directory that exists and has room", b.Path, err)
	}
	return nil
}

func checkTarget(target string, inputs []string) error {
	existing, _ := os.Stat(target) // any other fault shows when it is written
	switch {
	case existing == nil:
	case !existing.Mode().IsRegular():
		return report.Usage.Fail("%s is not a regular file; name the file to write, such as crash.zip", target)
	case slices.ContainsFunc(inputs, func(input string) bool { info, err := os.Stat(input); return err == nil && os.SameFile(info, existing) }):
		return report.Usage.Fail("%s is one of the inputs; name another file to write", target)
	}
	return nil
}

// counter adds up what is written to it.
type counter uint64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
