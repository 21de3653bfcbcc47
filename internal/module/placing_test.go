package module_test

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// The files in these tests have a page each of headers, code and data.
const (
	codeAt, dataAt, fileSize = page, 2 * page, 3 * page
	noteAt, noteSize         = 0x200, 20
	base, otherBase          = 0x1000_0000, 0x1001_0000
)

type blueprint struct {
	// fill is each byte of the code. id is each byte of the build ID, which there is none of if that is 0.
	fill, id byte
	// isProgram gives it DT_DEBUG.
	isProgram bool
	// isPatched puts the dynamic section into the first page, and the build ID among the data, as patchelf may.
	isPatched bool
}

func (b blueprint) dynamicAt() uint64 {
	if b.isPatched {
		return noteAt
	}
	return dataAt
}

func (b blueprint) bytes() []byte {
	encode := func(value any) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, value) // each value has a fixed size
		return data
	}
	segment := func(kind elf.ProgType, flags elf.ProgFlag, at, size uint64) elf.Prog64 {
		return elf.Prog64{Type: uint32(kind), Flags: uint32(flags), Off: at, Vaddr: at, Filesz: size, Memsz: size}
	}
	headFlags, idAt := elf.PF_R, uint64(noteAt)
	if b.isPatched {
		headFlags, idAt = elf.PF_R|elf.PF_W, dataAt
	}
	segments := []elf.Prog64{
		segment(elf.PT_LOAD, headFlags, 0, page), segment(elf.PT_LOAD, elf.PF_R|elf.PF_X, codeAt, page), segment(elf.PT_LOAD, elf.PF_R|elf.PF_W, dataAt, page),
		segment(elf.PT_DYNAMIC, elf.PF_R, b.dynamicAt(), 32), segment(elf.PT_NOTE, elf.PF_R, idAt, noteSize),
	}
	header := elf.Header64{Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64), Version: 1, Entry: codeAt, Phoff: 64, Phentsize: 56, Phnum: uint16(len(segments))}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	fields := fixture.Fields{0: encode(header), 64: encode(segments), codeAt: bytes.Repeat([]byte{b.fill}, page)}
	if b.id != 0 {
		fields[int(idAt)] = slices.Concat(encode([]uint32{4, 4, 3}), []byte("GNU\x00"), bytes.Repeat([]byte{b.id}, 4))
	}
	if b.isProgram {
		fields[int(b.dynamicAt())] = encode(uint64(elf.DT_DEBUG))
	}
	return fields.Struct(fileSize)
}

// pages is the memory that a dump holds, by the start of each page.
type pages map[uint64][]byte

func (p pages) Read(to []byte, addr uint64) error {
	start := addr &^ (page - 1)
	return memory.Block{Start: start, Data: p[start]}.Read(to, addr)
}

type process struct {
	core.Dump
	dumped pages
}

func newProcess() *process {
	dumped := pages{}
	return &process{Dump: core.Dump{OS: arch.Linux, Memory: dumped}, dumped: dumped}
}

// load maps a file that starts at an offset in the one at path. As a kernel does, it dumps the data, and a first page at offset 0.
func (p *process) load(data []byte, at uint64, path string, offset uint64) {
	for i, permissions := range []elf.ProgFlag{elf.PF_R, elf.PF_R | elf.PF_X, elf.PF_R | elf.PF_W} {
		into := uint64(i) * page
		p.Mappings = append(p.Mappings, core.Mapping{Start: at + into, End: at + into + page, Permissions: permissions})
		p.Files = append(p.Files, core.FileMapping{Start: at + into, End: at + into + page, Offset: offset + into, Path: path})
		if offset+into == 0 || into == dataAt {
			p.dumped[at+into] = slices.Clone(data[into:][:page])
		}
	}
}

// replace puts other contents into the page at addr. They are anonymous unless path names a file.
func (p *process) replace(addr uint64, contents []byte, path string) {
	p.dumped[addr] = contents
	p.Files = slices.DeleteFunc(p.Files, func(f core.FileMapping) bool { return f.Start == addr })
	if path != "" {
		p.Files = append(p.Files, core.FileMapping{Start: addr, End: addr + page, Path: path})
		slices.SortFunc(p.Files, func(a, b core.FileMapping) int { return cmp.Compare(a.Start, b.Start) })
	}
}

// matchAt returns the name and the match of the module at addr, or "none".
func matchAt(set *module.Set, addr uint64) string {
	m := set.At(addr)
	if m == nil {
		return "none"
	}
	return m.Name + " " + string(m.Describe().Match)
}

func TestMovedCode(t *testing.T) {
	ran := blueprint{fill: 1, id: 1}
	withBreakpoint := ran.bytes()[codeAt:dataAt]
	withBreakpoint[100] = 0xcc
	for _, test := range []struct {
		name        string
		ran, stored blueprint
		code        []byte
		want        string
	}{
		{name: "a true copy", ran: ran, stored: ran, code: ran.bytes()[codeAt:dataAt], want: "lib.so verified"},
		{name: "with a breakpoint", ran: ran, stored: ran, code: withBreakpoint, want: "lib.so verified"},
		{name: "not dumped", ran: ran, stored: ran, want: "lib.so verified"},
		{name: "other code", ran: ran, stored: ran, code: make([]byte, page), want: "none"},
		{name: "another build", ran: ran, stored: blueprint{fill: 1, id: 2}, code: withBreakpoint, want: "lib.so mismatch"},
		{name: "no build ID", ran: blueprint{fill: 1}, stored: blueprint{fill: 1}, code: ran.bytes()[codeAt:dataAt], want: "lib.so verified"},
		{name: "no build ID, and one other byte", ran: blueprint{fill: 1}, stored: blueprint{fill: 1}, code: withBreakpoint, want: "lib.so mismatch"},
	} {
		for _, backing := range []string{"", "/dev/hugepages/libhugetlbfs.tmp.x (deleted)"} {
			p := newProcess()
			p.load(test.ran.bytes(), base, fixture.Write(t, test.stored.bytes(), t.TempDir(), "lib.so"), 0)
			p.replace(base+codeAt, test.code, backing)
			if got := matchAt(newSet(t, &p.Dump, module.Options{}), base+codeAt); got != test.want {
				t.Errorf("%s, in %q: got %s, want %s", test.name, backing, got, test.want)
			}
		}
	}
}

func TestTheNamedFileServesAProgramWhoseCodeWasMoved(t *testing.T) {
	data := blueprint{fill: 1, id: 1, isProgram: true}.bytes()
	p := newProcess()
	p.load(data, base, "/absent/app", 0)
	p.replace(base+codeAt, data[codeAt:dataAt], "/memfd:huge (deleted)")
	p.Process.Entry = base + codeAt
	set := newSet(t, &p.Dump, module.Options{Exe: fixture.Write(t, data, t.TempDir(), "renamed")})
	if got := matchAt(set, base+codeAt); got != "app verified" || set.Main != set.At(base) {
		t.Errorf("got %s, and the program %+v", got, set.Main)
	}
}

func TestTwoLibrariesInOneArchive(t *testing.T) {
	first, second := blueprint{fill: 1, id: 1}.bytes(), blueprint{fill: 2, id: 2}.bytes()
	padding := make([]byte, page)
	for _, test := range []struct {
		name    string
		archive []byte
		want    [2]string
	}{
		{name: "the one that ran", archive: slices.Concat(padding, first, second, padding), want: [2]string{"a.apk@0x1000 unverified", "a.apk@0x4000 unverified"}},
		{name: "with its members elsewhere", archive: slices.Concat(padding, padding, first, second), want: [2]string{"a.apk missing", "a.apk missing"}},
		{name: "cut short", archive: slices.Concat(padding, first), want: [2]string{"a.apk@0x1000 unverified", "a.apk missing"}},
	} {
		path := fixture.Write(t, test.archive, t.TempDir(), "a.apk")
		p := newProcess()
		p.load(first, base, path, page)
		p.load(second, base+fileSize, path, page+fileSize)
		set := newSet(t, &p.Dump, module.Options{})
		for i, want := range test.want {
			code := base + uint64(i)*fileSize + codeAt
			if got := matchAt(set, code); got != want {
				t.Errorf("%s: got %s, want %s", test.name, got, want)
			}
			if file := set.At(code).File(); file != nil && (set.Code(code)[0] != byte(i+1) || len(file.Data) != fileSize) {
				t.Errorf("%s: library %d has the code %x, and %d bytes", test.name, i, set.Code(code)[0], len(file.Data))
			}
		}
	}
}

// Android's linker lists a member as ARCHIVE!/PATH.
func TestALibraryFromAnArchiveThatIsNotAtHand(t *testing.T) {
	const debugAt, linkAt, nameAt = 0x100, 0x200, 0x300
	program, library := blueprint{fill: 1, id: 1, isProgram: true}.bytes(), blueprint{fill: 2, id: 2}.bytes()
	p := newProcess()
	p.load(program, base, "/absent/app", 0)
	p.load(library, otherBase, "/absent/base.apk", page)
	p.Process.Entry = base + codeAt
	data := p.dumped[base+dataAt]
	for at, word := range map[int]uint64{
		8: base + dataAt + debugAt, debugAt + 8: base + dataAt + linkAt,
		linkAt: otherBase, linkAt + 8: base + dataAt + nameAt, linkAt + 16: otherBase + dataAt,
	} {
		binary.LittleEndian.PutUint64(data[at:], word)
	}
	copy(data[nameAt:], "/absent/base.apk!/lib/x86_64/libgame.so")
	dir := t.TempDir()
	fixture.Write(t, library, dir, "libgame.so")
	set := newSet(t, &p.Dump, module.Options{Search: []string{dir}})
	if got := matchAt(set, otherBase+codeAt); got != "libgame.so unverified" || set.At(otherBase).Bias() != otherBase {
		t.Errorf("got %s", got)
	}
}

func TestWhichModuleIsTheProgram(t *testing.T) {
	for _, test := range []struct {
		name     string
		started  blueprint
		isLinked bool
		want     string
	}{
		{name: "started through the loader", isLinked: true, want: "app"},
		{name: "before the loader has linked it", want: "started"},
		{name: "a static program that has loaded another", started: blueprint{isProgram: true}, isLinked: true, want: "started"},
	} {
		p := newProcess()
		p.load(blueprint{isProgram: true}.bytes(), base, "/absent/app", 0)
		p.load(test.started.bytes(), otherBase, "/absent/started", 0)
		p.Process.Entry = otherBase + codeAt
		if test.isLinked {
			binary.LittleEndian.PutUint64(p.dumped[base+dataAt][8:], otherBase+dataAt)
		}
		set := newSet(t, &p.Dump, module.Options{})
		if entry, _ := set.EntryPoint(set.Main.Start); set.Main.Name != test.want || entry != set.Main.Start+codeAt {
			t.Errorf("%s: got %s, entered at %#x", test.name, set.Main.Name, entry)
		}
	}
}

func TestAFileThatPatchelfHasRearranged(t *testing.T) {
	for _, test := range []struct {
		ran, stored byte
		want        report.Match
	}{{want: report.Unverified}, {ran: 1, stored: 1, want: report.Verified}, {ran: 1, stored: 2, want: report.Mismatch}} {
		patched := func(id byte) []byte { return blueprint{id: id, isProgram: true, isPatched: true}.bytes() }
		p := newProcess()
		p.load(patched(test.ran), base, fixture.Write(t, patched(test.stored), t.TempDir(), "app"), 0)
		p.dumped[base][noteAt+8] = 0x10 // the loader fills in DT_DEBUG
		if got := matchAt(newSet(t, &p.Dump, module.Options{}), base); !strings.HasSuffix(got, " "+string(test.want)) {
			t.Errorf("with the build IDs %d and %d: got %s, want %s", test.ran, test.stored, got, test.want)
		}
	}
}

func TestCodeThatIsMappedTwice(t *testing.T) {
	data := blueprint{fill: 1, id: 1}.bytes()
	path := fixture.Write(t, data, t.TempDir(), "lib.so")
	for _, alias := range []uint64{base / 2, base * 2} {
		p := newProcess()
		p.load(data, base, path, 0)
		at := 0
		if alias > base {
			at = len(p.Files)
		}
		p.Mappings = slices.Insert(p.Mappings, at, core.Mapping{Start: alias, End: alias + page, Permissions: elf.PF_R | elf.PF_X})
		p.Files = slices.Insert(p.Files, at, core.FileMapping{Start: alias, End: alias + page, Offset: codeAt, Path: path})
		set := newSet(t, &p.Dump, module.Options{})
		if got := matchAt(set, alias); got != "lib.so verified" || set.At(alias).Bias() != alias-codeAt || set.At(base).Bias() != base {
			t.Errorf("at %#x: got %s, with the bias %#x", alias, got, set.At(alias).Bias())
		}
	}
}
