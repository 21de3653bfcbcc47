package object

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/edsrzf/mmap-go"

	"corestack/internal/memory"
	"corestack/tools/fixture"
)

func compressed(t *testing.T, contents []byte) *Section {
	t.Helper()
	var deflated bytes.Buffer
	writer := zlib.NewWriter(&deflated)
	if _, err := writer.Write(contents); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	s := NewSection(".debug_info", memory.Layout{Order: memory.BigEndian, WordSize: 4}, nil)
	s.setDeflated(deflated.Bytes(), uint64(len(contents)))
	return s
}

func TestCompressedSectionInAnyOrder(t *testing.T) {
	contents := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(contents)
	s := compressed(t, contents)
	extract := func(offset, size uint64) {
		t.Helper()
		if got, err := s.Extract(offset, size); !bytes.Equal(got, contents[offset:min(offset+size, s.Size)]) {
			t.Fatalf("wrong bytes at %d, %v", offset, err)
		}
	}
	extract(100, 12)
	extract(100, 5000)
	extract(4000, 3000)
	extract(900_000, 10)
	if kept := len(s.prefix) + len(s.window.Data); kept != 10 {
		t.Errorf("reading forwards kept %d bytes", kept)
	}
	extract(50, 100)
	if len(s.prefix) > 2*inflateStep {
		t.Errorf("inflated %d bytes for the first 150", len(s.prefix))
	}
	extract(1<<20-5, 100)
}

func TestCompressedSectionThatLies(t *testing.T) {
	for _, size := range []uint64{2000, 1 << 40} {
		s := compressed(t, make([]byte, 1000))
		s.setDeflated(s.deflated, size)
		if _, err := s.Bytes(); err == nil {
			t.Errorf("1000 bytes passed for %d", size)
		}
	}
}

func TestChoiceOfSymbol(t *testing.T) {
	s := &Symbols{Complete: true}
	add := func(name string, start, size uint64, binding elf.SymBind) {
		entry := symbolEntry{name: uint32(len(s.names)), start: start, end: start + size, sized: size > 0, info: elf.ST_INFO(binding, elf.STT_FUNC)}
		if size == 0 {
			entry.end = 0x1000 // its section's end
		}
		s.added, s.names = append(s.added, entry), append(s.names, name+"\x00"...)
	}
	add("__qsort_r", 0x10, 0x10, elf.STB_GLOBAL)
	add("qsort_r", 0x10, 0x10, elf.STB_WEAK)
	add("a", 0x40, 0x10, elf.STB_LOCAL)
	add("b", 0x40, 0x10, elf.STB_WEAK)
	add("raise", 0x40, 0x10, elf.STB_GLOBAL)
	add("label", 0x48, 0, elf.STB_LOCAL)
	add("_start", 0x50, 0, elf.STB_GLOBAL)
	add("next", 0x90, 0x10, elf.STB_GLOBAL)

	for addr, want := range map[uint64]string{0x0f: "", 0x1f: "qsort_r", 0x20: "", 0x4c: "raise", 0x8f: "_start", 0x90: "next", 0xa0: ""} {
		if got, _ := s.At(addr); got.Name != want {
			t.Errorf("at %#x: got %q, want %q", addr, got.Name, want)
		}
	}
	s.Complete = false
	if got, ok := s.At(0x60); ok {
		t.Errorf("with local functions unlisted, %s must not reach 0x60", got.Name)
	}
}

func TestSectionReadsTheSameAfterItsPagesAreGivenUp(t *testing.T) {
	const start = 100
	contents := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(contents)
	file, err := os.Open(fixture.Write(t, contents, t.TempDir(), "file"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer (&File{mapped: mapped}).Close()
	s := NewSection(".debug_info", memory.Layout{}, mapped[start:])
	s.pages = residence{mapped: mapped, start: start}
	for _, offset := range []uint64{0, 3 << 20, 0, s.Size - 10, 3 << 20} {
		if got, err := s.Extract(offset, 10); !bytes.Equal(got, contents[start+offset:][:10]) {
			t.Errorf("wrong bytes at %d, %v", offset, err)
		}
	}
	if s.pages.released != s.Size-10 {
		t.Errorf("gave up %d of %d bytes", s.pages.released, s.Size)
	}
}

func TestTableOfSectionNamesThatLies(t *testing.T) {
	const sectionsAt, countAt, namesAt, headerSize, offsetAt, sizeAt = 40, 60, 62, 64, 24, 32
	order, whole := binary.LittleEndian, fixture.Read(t, fixture.Path("x86-64", "orders"))
	table := order.Uint64(whole[sectionsAt:]) + headerSize*uint64(order.Uint16(whole[namesAt:]))
	for _, test := range []struct {
		name, want   string
		offset, size uint64
		count        uint16
	}{
		{name: "negative as int64", offset: 1 << 63, size: math.MaxUint64 - 9, count: order.Uint16(whole[countAt:]), want: "damaged or cut short"},
		{name: "one long name for all", offset: uint64(len(whole)), size: 1 << 20, count: 10_000, want: "names of its sections"},
	} {
		data := slices.Concat(whole, bytes.Repeat([]byte{'x'}, 1<<20))
		order.PutUint64(data[table+offsetAt:], test.offset)
		order.PutUint64(data[table+sizeAt:], test.size)
		order.PutUint16(data[countAt:], test.count)
		if _, err := Parse(data); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v", test.name, err)
		}
	}
}
