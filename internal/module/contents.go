package module

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"slices"

	"corestack/internal/format/elfraw"
	"corestack/internal/format/object"
	"corestack/internal/memory"
)

// Without a build ID, a file is judged by what the dump holds of it.

// loadedHead is the constant part of a file's first page, except the file header, which strip rewrites.
type loadedHead memory.Block

func headOf(file *object.File) (loadedHead, bool) {
	if len(file.Loads) == 0 || file.Loads[0].Off != 0 {
		return loadedHead{}, false
	}
	size := min(file.Loads[0].Filesz, headSize)
	// patchelf can put the dynamic section there, to which the loader writes.
	if file.Loads[0].Flags&elf.PF_W != 0 {
		size = min(size, file.SegmentsAt+file.SegmentCount*file.SegmentSize())
	}
	return loadedHead{Start: file.Size, Data: elfraw.Slice(elfraw.Slice(file.Data, 0, size), file.Size, headSize)}, true
}

func (h loadedHead) matches(dumped []byte) bool { return bytes.HasPrefix(dumped[h.Start:], h.Data) }

func sameHead(dumped []byte, file *object.File) bool {
	head, _ := headOf(file)
	return head.matches(dumped)
}

// compareContents fails if the dump contradicts the file. It proves them the same only if it holds all the code.
func (m *Module) compareContents(file *object.File, bias uint64) (proved bool, err error) {
	// Go's linker puts its build IDs in the first page, which has been compared, but has no segment for the GNU one.
	if note := file.Section(".note.go.buildid"); m.head != nil && note.Size > 0 && note.Addr+bias+note.Size-m.Start <= headSize {
		return true, nil
	}
	process, tags := &memory.Words{Layout: file.Layout, Reader: m.set.dump.Memory}, file.DynamicEntries()
	if err := cmp.Or(compareDynamic(process, file, bias, tags), comparePointers(process, file, tags), compareTables(process, file, bias)); err != nil {
		return false, err
	}
	if slices.ContainsFunc(tags, func(entry object.DynamicEntry) bool { return entry.Tag == elf.DT_TEXTREL }) {
		return false, nil // the loader changes its code
	}
	proved = slices.ContainsFunc(file.Loads, isConstantCode)
	for _, load := range file.Loads {
		if load.Flags&elf.PF_W != 0 {
			continue
		}
		skipped := file.Size - min(load.Off, file.Size)
		whole, same := compareDumped(process, bias+load.Vaddr+skipped, elfraw.Slice(file.Data, load.Off+skipped, load.Filesz-min(skipped, load.Filesz)))
		if !same {
			return false, errors.New("its code or constants differ from those in the dump")
		}
		proved = proved && (whole || load.Flags&elf.PF_X == 0)
	}
	return proved, nil
}

// compareDumped compares as much of stored as the dump has, from its start.
func compareDumped(process memory.Reader, addr uint64, stored []byte) (whole, same bool) {
	for page := make([]byte, headSize); len(stored) > 0; {
		dumped := page[:min(uint64(len(stored)), headSize-addr%headSize)]
		if process.Read(dumped, addr) != nil {
			return false, true
		}
		if !bytes.HasPrefix(stored, dumped) {
			return false, false
		}
		addr, stored = addr+uint64(len(dumped)), stored[len(dumped):]
	}
	return true, true
}

// stableTags are the dynamic entries that move when code or imports change, and that no loader replaces.
var stableTags = []elf.DynTag{
	elf.DT_INIT, elf.DT_FINI, elf.DT_STRSZ, elf.DT_PLTGOT, elf.DT_INIT_ARRAY, elf.DT_INIT_ARRAYSZ, elf.DT_FINI_ARRAY, elf.DT_FINI_ARRAYSZ,
	elf.DT_PLTRELSZ, elf.DT_RELASZ, elf.DT_RELSZ, elf.DT_RELACOUNT, elf.DT_RELCOUNT,
}

// compareDynamic checks the dynamic section. The loader may have added the bias to some entries.
func compareDynamic(process *memory.Words, file *object.File, bias uint64, entries []object.DynamicEntry) error {
	for _, entry := range entries {
		if !slices.Contains(stableTags, entry.Tag) {
			continue
		}
		value, err := process.At(bias+entry.Addr, int64(file.WordSize))
		if err == nil && value != entry.Value && value != (entry.Value+bias)&file.WordMask() {
			return errors.New("its dynamic section differs from the one in the dump")
		}
	}
	return nil
}

// comparePointers serves a static program, of which qemu-user dumps only the data. Few of the pointers to code there ever change.
func comparePointers(process *memory.Words, file *object.File, entries []object.DynamicEntry) error {
	const maxCompared, enough = 64 << 10, 16
	i := slices.IndexFunc(file.Loads, func(load elf.ProgHeader) bool { return load.Flags&elf.PF_W != 0 })
	if i < 0 || len(entries) > 0 || file.Type != elf.ET_EXEC {
		return nil
	}
	var compared, same int
	start := file.Loads[i].Vaddr
	for c := file.Cursor(elfraw.Slice(file.BytesAt(start), 0, maxCompared)); c.Len() > 0; {
		at := int64(c.Pos())
		if pointer := c.Address(); pointer != 0 && file.IsCode(pointer) {
			if dumped, err := process.At(start, at); err == nil {
				if compared++; dumped == pointer {
					same++
				}
			}
		}
	}
	if compared >= enough && 2*same < compared {
		return errors.New("its data points at other code than the dump's does")
	}
	return nil
}

// compareTables checks the constant tables of functions, such as constructors and virtual methods. The loader
// writes to them, so every dump has them. It may choose another function for one entry, by the kind of CPU.
func compareTables(process *memory.Words, file *object.File, bias uint64) error {
	const maxCompared, tolerated = 256 << 10, 1
	differing := 0
	for _, name := range []string{".init_array", ".fini_array", ".data.rel.ro", ".opd"} {
		table := file.Section(name)
		stored := elfraw.Slice(file.BytesAt(table.Addr), 0, min(table.Size, maxCompared))
		for i := range len(stored) / file.WordSize {
			pointer := file.Word(stored, i)
			if pointer < file.CodeStart() || !file.IsCode(pointer) {
				continue
			}
			dumped := process.Field(bias+table.Addr, i)
			isOwnCode := dumped > bias && file.IsCode(dumped-bias)
			if isOwnCode && dumped-bias != pointer {
				differing++
			}
		}
	}
	if differing > tolerated {
		return errors.New("its tables of functions differ from those in the dump")
	}
	return nil
}
