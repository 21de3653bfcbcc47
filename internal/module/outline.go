package module

import (
	"debug/elf"
	"errors"
	"hash/crc32"
	"iter"
	"slices"
	"sync"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// A tree may hold thousands of builds with one name and no build ID. A batch opens each of them once, and keeps its outline.
// An outline only spares opening a file that would be rejected. It never chooses one, and the order stays the same.

// outline is what the first checks of a file need, without its contents.
type outline struct {
	kind fileKind
	// headers has only the file header and the segments.
	headers *object.File
	dynamic []object.DynamicEntry
	head    headSum
	// crc is that of the whole file. It is read only for a debug file.
	crc func() (uint32, error)
}

// fileKind is equal for files whose rejections tell as much. Its zero value is for those that are not ELF.
type fileKind struct {
	machine     elf.Machine
	layout      memory.Layout
	isDebugOnly bool
}

// headSum stands for a loadedHead.
type headSum struct {
	start, end uint64
	crc        uint32
}

func sumOf(head loadedHead) headSum {
	return headSum{start: head.Start, end: head.Start + uint64(len(head.Data)), crc: crc32.ChecksumIEEE(head.Data)}
}

func (s headSum) matches(dumped []byte) bool {
	return crc32.ChecksumIEEE(dumped[s.start:s.end]) == s.crc
}

// readOutline returns nil for a file that cannot be opened, since a later try may succeed.
func readOutline(path string) *outline {
	file, err := object.Open(path)
	if errors.Is(err, elfraw.ErrNotELF) {
		return &outline{}
	}
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := headOf(file)
	return &outline{
		kind:    fileKind{machine: file.Machine, layout: file.Layout, isDebugOnly: file.DebugOnly()},
		headers: &object.File{Header: file.Header, Progs: file.Progs, Loads: file.Loads},
		dynamic: file.DynamicEntries(),
		head:    sumOf(head),
		crc:     sync.OnceValues(func() (uint32, error) { return readCRC(path) }),
	}
}

func readCRC(path string) (uint32, error) {
	file, err := object.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.CRC(), nil
}

// outlineOf reads a file's outline the first time that any dump asks for it.
func (t *searchTree) outlineOf(path string) *outline {
	t.mutex.Lock()
	if t.outlines == nil {
		t.outlines = map[string]func() *outline{}
	}
	if t.outlines[path] == nil {
		t.outlines[path] = sync.OnceValue(func() *outline { return readOutline(path) })
	}
	read := t.outlines[path]
	t.mutex.Unlock()
	return read()
}

// likelyNamed yields the files of a name in a tree, less those that their outlines rule out.
// The first of each kind that is ruled out stays, so that a report can say why it was rejected.
func (s *Set) likelyNamed(tree *searchTree, name string, mayFit func(*outline) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		paths := tree.pathsNamed(name)
		isBatch := s.options.Cache != nil
		if !isBatch || len(paths) <= few {
			slices.Values(paths)(yield)
			return
		}
		isShown := map[fileKind]bool{}
		for _, path := range paths {
			o := tree.outlineOf(path)
			isRuledOut := o != nil && (o.headers == nil || !mayFit(o))
			if isRuledOut && isShown[o.kind] {
				continue
			}
			if isRuledOut {
				isShown[o.kind] = true
			}
			if !yield(path) {
				return
			}
		}
	}
}

// mayBeOwnFile makes those checks of accept that an outline allows, for a module with no build ID.
func (m *Module) mayBeOwnFile(o *outline) bool {
	if !m.set.dump.Arch.Runs(o.kind.machine, o.kind.layout) || o.kind.isDebugOnly {
		return false
	}
	if m.head != nil {
		return o.head.matches(m.head)
	}
	bias, ok := m.place(o.headers)
	process := &memory.Words{Layout: o.kind.layout, Reader: m.set.dump.Memory}
	return ok && compareDynamic(process, o.headers, bias, o.dynamic) == nil
}

// mayBeDebugFile does the same for acceptDebug.
func (m *Module) mayBeDebugFile(o *outline) bool {
	if m.file.BuildID != "" {
		return true
	}
	_, wanted, isLinked := m.file.DebugLink()
	if !isLinked {
		return false
	}
	crc, err := o.crc()
	return err != nil || crc == wanted
}
