package unpack_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"corestack/internal/core/unpack"
	"corestack/tools/fixture"
)

func open(t *testing.T, data []byte) (*unpack.File, []byte, error) {
	t.Helper()
	file, err := os.Open(fixture.Write(t, data, t.TempDir(), "packed"))
	if err != nil {
		t.Fatal(err)
	}
	f, err := unpack.Open(file, uint64(len(data)), unpack.Options{})
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	contents, err := io.ReadAll(io.NewSectionReader(f, 0, int64(f.Size)))
	return f, contents, err
}

// The standard library cannot write bzip2; these bytes are from the bzip2 program.
func TestBzip2(t *testing.T) {
	packed := fixture.Hex(t, "425a68393141592653591254d1fc000000918040002a009000200021800c0147aee2ee48a70a12024a9a3f80")
	if _, contents, err := open(t, packed); string(contents) != "a core" || err != nil {
		t.Errorf("got %q, %v", contents, err)
	}
}

// The frames were put together from RFC 8878. The zstd program reads them, and wrote the last.
func TestZstdBlocksThatRepeatAByte(t *testing.T) {
	packed := fixture.Hex(t, `
		502a4d18 02000000 0300 # to be skipped
		28b52ffd 0058 02000f 00  1a0000 61  100000 6263  230000 00 # 122,880 zeros; aaa; bc, raw; 4 zeros
		28b52ffd04585400001000000100fbff39c00202001000039f04002d28de26 # 300,000 zeros, and a checksum`)
	want := slices.Concat(make([]byte, 122_880), []byte("aaabc"), make([]byte, 4+300_000))
	if f, contents, err := open(t, packed); err != nil || f.Flaw != "" || !bytes.Equal(contents, want) {
		t.Fatalf("got %d bytes of %d, %v", len(contents), len(want), err)
	}
	for size := len(packed) - 20; size < len(packed); size++ {
		if f, contents, err := open(t, packed[:size]); err != nil || f.Flaw == "" || !bytes.HasPrefix(want, contents) {
			t.Errorf("cut to %d: got %d bytes, %v", size, len(contents), err)
		}
	}
}

// A model is a dictionary as its description reads, with whole strings and no thought for speed.
type model interface {
	// usable lists the entries that an encoder could refer to next.
	usable() []uint16
	read(code uint16) string
}

func byteOf(code uint16) string { return string([]byte{byte(code - 1)}) }

type packModel struct {
	parent   map[uint16]uint16
	last     map[uint16]string
	recency  []uint16 // newest first
	previous uint16
}

func newPackModel() model {
	m := &packModel{parent: map[uint16]uint16{}, last: map[uint16]string{}}
	for code := uint16(258); code < 4096; code++ {
		m.parent[code], m.last[code], m.recency = code-1, "\x40", append(m.recency, code)
	}
	m.parent[258] = 0x41
	return m
}

func (m *packModel) usable() []uint16 { return m.recency[:len(m.recency)-1] }

func (m *packModel) read(code uint16) string {
	oldest := m.recency[len(m.recency)-1]
	chain, root := []uint16{oldest}, code
	for ; root >= 258; root = m.parent[root] {
		chain = slices.Insert(chain, 0, root)
	}
	m.recency = slices.Concat(chain, slices.DeleteFunc(m.recency, func(c uint16) bool { return slices.Contains(chain, c) }))
	m.last[m.previous] = byteOf(root)
	text := []string{byteOf(root)}
	for _, entry := range chain[:len(chain)-1] {
		text = append(text, m.last[entry])
	}
	m.parent[oldest], m.previous = code, oldest
	return strings.Join(text, "")
}

type spackModel struct {
	halves   map[uint16][2]uint16
	text     map[uint16]string
	unused   []uint16 // oldest first
	previous uint16
}

func newSpackModel() model {
	m := &spackModel{halves: map[uint16][2]uint16{}, text: map[uint16]string{}}
	for code := uint16(1); code <= 256; code++ {
		m.text[code] = byteOf(code)
	}
	return m
}

func (m *spackModel) usable() (codes []uint16) {
	for code := uint16(258); int(code) < 258+len(m.halves); code++ {
		if len(m.text[code]) < 40 && code != m.unused[0] {
			codes = append(codes, code)
		}
	}
	return codes
}

func (m *spackModel) read(code uint16) string {
	if m.previous != 0 {
		entry := uint16(258 + len(m.halves))
		if entry == 4096 {
			entry, m.unused = m.unused[0], m.unused[1:]
			freed := m.halves[entry]
			delete(m.halves, entry)
			for _, half := range slices.Compact(freed[:]) {
				if half >= 258 && !m.isUsed(half) {
					m.unused = append(m.unused, half)
				}
			}
		}
		m.halves[entry], m.text[entry] = [2]uint16{m.previous, code}, m.text[m.previous]+m.text[code]
		m.unused = append(slices.DeleteFunc(m.unused, func(c uint16) bool { return c == code || c == m.previous }), entry)
	}
	m.previous = code
	return m.text[code]
}

func (m *spackModel) isUsed(code uint16) bool {
	for _, halves := range m.halves {
		if halves[0] == code || halves[1] == code {
			return true
		}
	}
	return false
}

func TestTerseFollowsItsDescriptionAsEntriesAreReused(t *testing.T) {
	for version, m := range map[byte]model{fixture.Pack: newPackModel(), fixture.Spack: newSpackModel()} {
		random := rand.New(rand.NewPCG(3, uint64(version)))
		var codes []uint16
		var want []byte
		for range 7000 {
			code := uint16(0x80 + random.IntN(8))
			if usable := m.usable(); len(usable) > 0 && random.IntN(3) > 0 {
				code = usable[random.IntN(min(len(usable), 1+len(codes)/4))]
			}
			codes, want = append(codes, code), append(want, m.read(code)...)
		}
		f, got, err := open(t, fixture.TerseCodes(version, fixture.Layout{Length: 1}, codes))
		if err != nil || f.Flaw != "" || !bytes.Equal(got, want) {
			t.Errorf("version %d: %d bytes for %d, %v, %+v", version, len(got), len(want), err, f)
		}
	}
}

func TestTerseStringsThatReferToThemselves(t *testing.T) {
	const a = 0x82
	for want, file := range map[int][]byte{
		1 + 2 + 3 + 4:     fixture.TerseCodes(fixture.Pack, fixture.Layout{Length: 1}, []uint16{a, 4095, 4094, 4093}),
		1 + 1 + 2 + 3 + 5: fixture.TerseCodes(fixture.Spack, fixture.Layout{Length: 1}, []uint16{a, a, 258, 259, 260}),
	} {
		if _, got, err := open(t, file); string(got) != strings.Repeat("\x81", want) {
			t.Errorf("got %x, %v; want %d bytes", got, err, want)
		}
	}
}

func TestVariableRecordsGetDescriptors(t *testing.T) {
	records, layout := [][]byte{[]byte("first"), {}, bytes.Repeat([]byte("long"), 100)}, fixture.Layout{Variable: true, Length: 500}
	want := slices.Concat(fixture.Described(records[0]), fixture.Described(records[1]), fixture.Described(records[2]))
	for name, file := range map[string][]byte{
		"terse":  fixture.Terse(fixture.Spack, layout, records),
		"XMIT":   fixture.XMIT(t, layout, records),
		"blocks": slices.Concat(fixture.Described(want[:13]), fixture.Described(want[13:])),
	} {
		if f, got, err := open(t, file); !bytes.Equal(got, want) || f.Flaw != "" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestFlawedContainerYieldsWhatPrecedesTheFlaw(t *testing.T) {
	data := make([]byte, 40_000)
	for i, random := 0, rand.New(rand.NewPCG(1, 1)); i < len(data); i++ {
		data[i] = byte(0x80 + random.IntN(100))
	}
	records, layout := slices.Collect(slices.Chunk(data, 80)), fixture.Layout{Length: 80}
	for name, file := range map[string][]byte{
		"gzip": fixture.Gzip(t, data), "terse": fixture.Terse(fixture.Pack, layout, records), "XMIT": fixture.XMIT(t, layout, records),
	} {
		f, got, err := open(t, file[:len(file)/2])
		if err != nil || len(got) < len(data)/3 || !bytes.HasPrefix(data, got) || f.Flaw != "its "+name+" data is cut short" {
			t.Errorf("%s: %d bytes, %v, %+v", name, len(got), err, f)
		}
	}
	f, got, _ := open(t, fixture.TerseCodes(fixture.Spack, layout, []uint16{0x82, 0x83, 300}))
	if string(got) != "\x81\x82" || !strings.Contains(f.Flaw, "is damaged") {
		t.Errorf("an undefined code gave %x and %q", got, f.Flaw)
	}
}

func TestNestingIsLimitedAndNothingIsLeftBehind(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	file := []byte("contents")
	for depth := 1; depth <= 9; depth++ {
		file = fixture.Gzip(t, file)
		if _, got, err := open(t, file); depth <= 8 && string(got) != "contents" || depth > 8 && (err == nil || !strings.Contains(err.Error(), "more than 8")) {
			t.Errorf("at depth %d: %q, %v", depth, got, err)
		}
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
