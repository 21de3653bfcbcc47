package elfcore_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"corestack/internal/core"
	"corestack/internal/core/elfcore"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
)

var order = binary.LittleEndian

func note(owner string, kind elf.NType, data []byte) []byte {
	pad := func(b []byte) []byte { return append(b, make([]byte, -len(b)&3)...) }
	head := order.AppendUint32(order.AppendUint32(order.AppendUint32(nil, uint32(len(owner)+1)), uint32(len(data))), uint32(kind))
	return slices.Concat(head, pad([]byte(owner+"\x00")), pad(data))
}

const threadPC = 0x401000

func status(signal uint16) []byte {
	data := make([]byte, 336)
	order.PutUint16(data[12:], signal)
	order.PutUint64(data[112+16*8:], threadPC)
	return note("CORE", elf.NT_PRSTATUS, data)
}

func siginfo(signal, code uint32, address uint64) []byte {
	data := make([]byte, 128)
	order.PutUint32(data, signal)
	order.PutUint32(data[8:], code)
	order.PutUint64(data[16:], address)
	return note("CORE", 0x53494749, data)
}

func mappingAt(i int) uint64 { return 0x10000 + 0x2000*uint64(i) }

// synthesize lays out an x86-64 core as Linux does. Each mapping is a page, of
// which the core holds one word: the mapping's number.
func synthesize(t *testing.T, mappings int, notes []byte) []byte {
	t.Helper()
	count := uint64(1 + mappings)
	notesAt := 64 + 56*count
	dataAt := notesAt + uint64(len(notes))
	header := elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_CORE), Machine: uint16(elf.EM_X86_64),
		Phoff: 64, Phentsize: 56, Phnum: uint16(min(count, 0xffff)), Shoff: dataAt + 8*uint64(mappings),
	}
	segments := []elf.Prog64{{Type: uint32(elf.PT_NOTE), Off: notesAt, Filesz: uint64(len(notes))}}
	var contents []uint64
	for i := range mappings {
		segments = append(segments, elf.Prog64{Type: uint32(elf.PT_LOAD), Off: dataAt + 8*uint64(i), Vaddr: mappingAt(i), Filesz: 8, Memsz: 0x1000})
		contents = append(contents, uint64(i))
	}
	var file bytes.Buffer
	err := errors.Join(binary.Write(&file, order, header), binary.Write(&file, order, segments), binary.Write(&file, order, notes),
		binary.Write(&file, order, contents), binary.Write(&file, order, elf.Section64{Info: uint32(count)}))
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func readFrom(file io.ReaderAt, data []byte) (*core.Dump, error) {
	header, err := elfraw.ParseHeader(data)
	if err != nil {
		return nil, err
	}
	return elfcore.Read(core.NewPagedFile(file, uint64(len(data))), header)
}

func read(t *testing.T, data []byte) *core.Dump {
	t.Helper()
	dump, err := readFrom(bytes.NewReader(data), data)
	if err != nil {
		t.Fatal(err)
	}
	return dump
}

func word(dump *core.Dump, addr uint64) (uint64, error) {
	return (&memory.Words{Layout: dump.Arch.Layout, Reader: dump.Memory}).At(addr, 0)
}

func TestMoreThan65535Mappings(t *testing.T) {
	const mappings = 70_000
	whole := synthesize(t, mappings, status(11))
	for name, data := range map[string][]byte{"whole": whole, "with the section that holds the count cut off": whole[:len(whole)-64-8]} {
		dump := read(t, data)
		if got, err := word(dump, mappingAt(mappings-2)); len(dump.Mappings) != mappings || got != mappings-2 {
			t.Errorf("%s: %d mappings; the last but one holds %d, %v", name, len(dump.Mappings), got, err)
		}
	}
}

func TestMissingMemoryIsNeverZeros(t *testing.T) {
	whole := synthesize(t, 3, status(11))
	dump := read(t, whole[:len(whole)-64-1])
	for addr, want := range map[uint64]error{
		mappingAt(1):          nil,
		mappingAt(1) + 4:      memory.ErrNotDumped,
		mappingAt(1) + 0x1000: memory.ErrUnmapped,
		mappingAt(2):          memory.ErrTruncated,
	} {
		if _, err := word(dump, addr); !errors.Is(err, want) {
			t.Errorf("at %#x: got %v, want %v", addr, err, want)
		}
	}
	if dump.MissingBytes != 1 {
		t.Errorf("%d bytes are missing, want 1", dump.MissingBytes)
	}
}

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.bytes += len(p)
	return r.ReaderAt.ReadAt(p, offset)
}

func TestOnlyTheNeededPagesAreRead(t *testing.T) {
	const vectorRegisters elf.NType = 0x202
	data := synthesize(t, 2, slices.Concat(status(11), note("LINUX", vectorRegisters, make([]byte, 1<<20)), status(11)))
	file := &countingReader{ReaderAt: bytes.NewReader(data)}
	dump, err := readFrom(file, data)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := word(dump, mappingAt(1)); got != 1 || len(dump.Threads) != 2 || file.bytes > 3*4096 {
		t.Errorf("read %d bytes for %d threads and the word %d", file.bytes, len(dump.Threads), got)
	}
}

func TestSignals(t *testing.T) {
	for _, test := range []struct {
		name      string
		notes     []byte
		want      core.Signal
		overshoot uint64
	}{
		{name: "a fault", notes: slices.Concat(status(7), siginfo(7, 2, 0x88)), want: core.Signal{Name: "SIGBUS", Code: "BUS_ADRERR", HasAddress: true, Address: 0x88}},
		{name: "sent by kill, with a pid where the address would be", notes: slices.Concat(status(11), siginfo(11, 0, 1234)), want: core.Signal{Name: "SIGSEGV", Code: "SI_USER", Sent: true, Sender: 1234}},
		{name: "a general protection fault", notes: slices.Concat(status(11), siginfo(11, 0x80, 0)), want: core.Signal{Name: "SIGSEGV", Code: "SI_KERNEL"}},
		{name: "only in siginfo", notes: slices.Concat(status(0), siginfo(6, 0, 0)), want: core.Signal{Name: "SIGABRT", Code: "SI_USER", Sent: true}},
		{name: "none", notes: status(0)},
		{
			name: "int3", notes: slices.Concat(status(5), siginfo(5, 0x80, 0)),
			want: core.Signal{Name: "SIGTRAP", Code: "SI_KERNEL", HasAddress: true, Address: threadPC - 1}, overshoot: 1,
		},
	} {
		if dump := read(t, synthesize(t, 1, test.notes)); !reflect.DeepEqual(dump.Signal, test.want) || dump.Threads[0].Overshoot != test.overshoot {
			t.Errorf("%s: got %+v, overshoot %d", test.name, dump.Signal, dump.Threads[0].Overshoot)
		}
	}
}

func TestKernelDumpIsNamed(t *testing.T) {
	data := synthesize(t, 1, slices.Concat(status(0), note("VMCOREINFO", 0, nil)))
	if _, err := readFrom(bytes.NewReader(data), data); err == nil || !strings.Contains(err.Error(), "is a vmcore") {
		t.Errorf("got %v", err)
	}
}

func TestNetBSDCutsZerosOffWhatItDumps(t *testing.T) {
	dump := read(t, synthesize(t, 2, note("NetBSD-CORE@1", 33, make([]byte, 208))))
	if got, err := word(dump, mappingAt(1)+4); got != 0 || err != nil {
		t.Errorf("got %#x, %v", got, err)
	}
}
