//go:build damage && linux

package main

import (
	"bytes"
	"debug/elf"
	"io"
	"testing"

	"corestack/internal/core"
	"corestack/internal/core/load"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/symbolize/expression"
	"corestack/internal/target"
	elftarget "corestack/internal/target/elf"
	"corestack/tools/fixture"
)

// watchedMemory notes what is read of a process.
type watchedMemory struct {
	memory.Reader
	unnoted memory.Reader
	reads   []core.Mapping
}

func (m *watchedMemory) Read(p []byte, addr uint64) error {
	// A longer read fills a buffer, of which little is used.
	const longestRecord = 256
	m.reads = append(m.reads, core.Mapping{Start: addr, End: addr + min(uint64(len(p)), longestRecord)})
	return m.Reader.Read(p, addr)
}

// Unnoted keeps the searches through all of memory out of the notes.
func (m *watchedMemory) Unnoted() memory.Reader { return m.unnoted }

// partsRead cuts a core down as a bundle would, and aims at the bytes that `bt --full --hang` and these expressions read of it.
func partsRead(t testing.TB, path, exe string, expressions []string) *fixture.Victim {
	var parsed []expression.Expression
	for _, text := range expressions {
		parsed = append(parsed, must(expression.Parse(text)))
	}
	var watched watchedMemory
	var data []byte
	options := target.Options{Files: module.Options{Exe: exe}, Details: target.Details{Values: true}, Hang: true, NotesReads: true}
	err := target.WithFile(path, &options, func(file *load.File) error {
		return elftarget.WithCore(file, options, func(c *elftarget.Core) error {
			watched = watchedMemory{Reader: c.Dump.Memory, unnoted: c.Dump.Unnoted()}
			c.Dump.Memory = &watched
			must(c.Analyze())
			must(c.Evaluate(parsed, nil))
			data = must(io.ReadAll(must(file.CutCore(c.Dump, nil))))
			return nil
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	return fixture.NewVictimAt(data, placesInCore(data, watched.reads)...)
}

// placesInCore returns where a core stores these parts of memory.
func placesInCore(data []byte, parts []core.Mapping) (spans []fixture.Span) {
	for _, segment := range must(elf.NewFile(bytes.NewReader(data))).Progs {
		stored := core.Mapping{Start: segment.Vaddr, End: segment.Vaddr + segment.Filesz}
		for _, part := range parts {
			if segment.Type == elf.PT_LOAD && stored.Contains(part.Start) {
				spans = append(spans, fixture.Span{Offset: int(segment.Off + part.Start - stored.Start), Size: int(min(part.End, stored.End) - part.Start)})
			}
		}
	}
	return spans
}
