package module

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/report"
)

const (
	// headSize is how much of each file every kernel dumps: its first page.
	headSize = 4096
	// maxPlaced bounds the mappings and segments that are matched against each other.
	maxPlaced = 32
)

// errOtherCPU rejects a file that merely has the same path, like the host's own libc.
var errOtherCPU = errors.New("it is for another CPU")

// readHead takes the file's first page, and its build ID, from the dump.
func (m *Module) readHead() {
	if m.mappings[0].Offset != m.offset || m.head != nil || !m.set.hasHeaderAt(m.Start) {
		return
	}
	head := make([]byte, headSize)
	if m.set.dump.Memory.Read(head, m.Start) != nil {
		return
	}
	header, err := elfraw.ParseHeader(head)
	if err != nil {
		return
	}
	m.head = head
	m.buildID = header.BuildID(head)
	if m.buildID == "" {
		m.buildID = m.laterBuildID()
	}
}

// laterBuildID returns one that lies past the first page, if that part is dumped. patchelf moves the notes to a writable segment.
func (m *Module) laterBuildID() elfraw.BuildID {
	for notes := range m.notesInDump {
		if id := elfraw.BuildIDIn(m.set.dump.Arch.Layout, notes); id != "" {
			return id
		}
	}
	return ""
}

// notesInDump yields those of the module's segments of notes that the dump holds.
func (m *Module) notesInDump(yield func([]byte) bool) {
	segments, bias := m.segmentsInDump()
	for _, segment := range segments {
		if segment.Type != elf.PT_NOTE {
			continue
		}
		notes := make([]byte, min(segment.Filesz, headSize))
		if m.set.dump.Memory.Read(notes, bias+segment.Vaddr) == nil && !yield(notes) {
			return
		}
	}
}

// segmentsInDump returns the program headers that the dump holds, if any, and the bias that puts them at the module's start.
func (m *Module) segmentsInDump() (segments []elf.ProgHeader, bias uint64) {
	header, err := elfraw.ParseHeader(m.head)
	if err != nil {
		return nil, 0
	}
	segments = header.Segments(m.head)
	base, _ := elfraw.Span(segments)
	return segments, m.Start - base
}

// accept makes file the module's, unless it differs from what the dump shows.
func (m *Module) accept(file *object.File) error {
	if !m.set.dump.Arch.Runs(file.Machine, file.Layout) {
		return errOtherCPU
	}
	switch {
	case m.disproved[file.Path] != nil:
		return m.disproved[file.Path]
	case m.buildID != "" && file.BuildID != m.buildID:
		return differentBuild(file, m.buildID)
	case file.DebugOnly():
		return errDebugOnly
	case m.buildID == "" && m.head != nil && !sameHead(m.head, file):
		return errors.New("its first page differs from the one in the dump")
	}
	bias, ok := m.place(file)
	if !ok {
		return errors.New("its segments do not fit the mappings in the dump")
	}
	copies, err := m.compareCopies(file, bias)
	if err != nil {
		return err
	}
	match := report.Verified
	if m.buildID == "" {
		if proved, err := m.compareContents(file, bias); err != nil {
			return err
		} else if !proved {
			match = report.Unverified
		}
	}
	m.file, m.bias, m.match = file, bias, match
	m.copies = copies
	if match == report.Unverified && m.isNewerThanDump() {
		m.doubt = "it is newer than the dump"
	}
	return nil
}

// force makes file the module's although it differs. All that can be assumed is that it starts where the right one did.
func (m *Module) force(file *object.File) error {
	base, _ := elfraw.Span(file.Progs)
	offsetInFile := m.mappings[0].Offset - m.offset
	m.file = file
	m.bias = m.Start - offsetInFile - base
	m.forced = true
	if file.Type == elf.ET_EXEC {
		m.bias = 0
	}
	return nil
}

var errDebugOnly = errors.New("it holds only debug information, and no code")

func differentBuild(file *object.File, wanted elfraw.BuildID) error {
	return fmt.Errorf("its build ID is %s, and the dump's is %s", cmp.Or(file.BuildID, "absent"), wanted)
}

// place finds the load bias that puts most of the file's segments where the
// dump has those parts of the file. The first mapping alone cannot tell: a
// program may also map a library as data, right beside the loaded one.
func (m *Module) place(file *object.File) (bias uint64, ok bool) {
	if m.IsMain {
		// The kernel states the entry point; the file must agree with it.
		bias = m.set.entry - file.Entry
		if m.unlisted {
			return bias, m.fitsAt(file, bias)
		}
		// patchelf can shift a program within its file, and keeps its addresses and its build ID.
		return bias, m.segmentsInPlace(file, bias) > 0 || m.buildID != "" && m.fitsAt(file, bias)
	}
	if m.offset != 0 {
		return m.placeMember(file)
	}
	if m.unlisted {
		base, _ := elfraw.Span(file.Progs)
		return m.Start - base, m.fitsAt(file, m.Start-base)
	}
	best := 0
	for _, mapping := range m.mappings[:min(len(m.mappings), maxPlaced)] {
		for _, load := range file.Loads[:min(len(file.Loads), maxPlaced)] {
			if into := load.Off - mapping.Offset; into < mapping.End-mapping.Start {
				candidate := mapping.Start + into - load.Vaddr
				if count := m.segmentsInPlace(file, candidate); count > best {
					bias, best = candidate, count
				}
			}
		}
	}
	return bias, best > 0
}

// fitsAt judges a file by what a dump shows even without offsets: where the dynamic segment is, and what is executable.
func (m *Module) fitsAt(file *object.File, bias uint64) bool {
	dynamic, _ := elfraw.Find(file.Progs, elf.PT_DYNAMIC)
	if bias%headSize != 0 || bias != 0 && file.Type == elf.ET_EXEC || m.dynamic != 0 && m.dynamic != dynamic.Vaddr+bias {
		return false
	}
	return !slices.ContainsFunc(file.Loads, func(load elf.ProgHeader) bool {
		mapping, listed := m.set.dump.Mappings.At(bias + load.Vaddr + load.Filesz - 1)
		return listed && isConstantCode(load) && !mapping.IsExecutable()
	})
}

func (m *Module) segmentsInPlace(file *object.File, bias uint64) (count int) {
	for _, load := range file.Loads[:min(len(file.Loads), maxPlaced)] {
		if m.maps(load, bias) {
			count++
		}
	}
	return count
}

// maps reports whether the module has a segment of its file at the address that bias gives it.
func (m *Module) maps(load elf.ProgHeader, bias uint64) bool {
	return slices.ContainsFunc(m.mappings, func(f core.FileMapping) bool { return shows(f, load.Vaddr+bias, m.offset+load.Off) })
}

// shows reports whether a mapping has an offset of its file at addr.
func shows(mapping core.FileMapping, addr, offset uint64) bool {
	return addr >= mapping.Start && addr < mapping.End && mapping.Offset+addr-mapping.Start == offset
}
