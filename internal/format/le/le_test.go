package le_test

import (
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"corestack/internal/ebcdic"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

const marker = "00c300c500c500f1"

func counted(text string) string { return fmt.Sprintf("%04x%x", len(text), ebcdic.Eyecatcher(text)) }

func codeOf(t *testing.T, size int, parts map[int]string) *le.Code {
	data := make([]byte, size)
	for at, text := range parts {
		copy(data[at:], fixture.Hex(t, text))
	}
	return le.NewCode(&mvs.Storage{Reader: memory.Block{Data: data}, Text: ebcdic.Default.Table()})
}

func TestNameFollowsTheOptionalParts(t *testing.T) {
	const at = 0x301 // clang does not align them
	back := fmt.Sprintf("%x", binary.BigEndian.AppendUint32(nil, uint32(0x100-at+1<<32)))
	for what, ppa1 := range map[string]string{
		"none":                   "02ce03fc 00000000 80800081 00100503 00000080",
		"argument area":          "02ce0fc0 00000000 81804081 00060893 00000080 00000040",
		"floating point":         "02ce03ff 00000000 80802081 00100f03 00000080 00f80000 400008c0",
		"access registers":       "02ce03ff 00000000 80801081 00100f03 00000080 000000f8 400008c0",
		"floating point, vector": "02ce03ff 00000000 808020a1 00100a03 00000080 00800000 400008d8 80000000 400008e0",
		"exceptions":             "02ce07ff 00000000 80800091 00100503 00000080 00000001 00000000 00000000 000000f0 00000000 00000100",
		"all of flags 3":         "02ce03ff 00000000 8080ff81 00100503 00000080 11111111 22222222 33333333 44444444 55555555 66666666 77777777 88888888 9999999999999999",
		"upstream clang":         "02ce03fc 00000000 80800081 0010     00000080",
	} {
		code := codeOf(t, 0x400, map[int]string{0x100: marker + "00000201 000000c4", at: ppa1 + counted("settle") + "0000" + back})
		r := code.Covering(0x150)
		if r == nil || r.Name != "settle" || r.Entry != 0x110 || r.CodeSize != 0x80 || r.FrameSize != 0xc0 || !r.Alloca || r.Leaf || !r.Saves.Has(7) || r.Saves.Has(3) {
			t.Errorf("%s: got %+v", what, r)
		}
		if r := code.Covering(0x190); r != nil {
			t.Errorf("%s: the routine covers the address after it", what)
		}
	}
}

func TestLongestNameStaysWhole(t *testing.T) {
	name := make([]byte, 0xffff)
	for i := range name {
		name[i] = 'a' + byte(i%26)
	}
	code := codeOf(t, 0x11000, map[int]string{0x100: marker + "00000100 00000000", 0x200: "02ce0000 00000000 80800001 00000000 00000010" + counted(string(name))})
	if r := code.At(0x110); r.Name != string(name) {
		t.Errorf("got %d characters", len(r.Name))
	}
}

func TestMarkerThatBorrowsAnotherRoutinesPPA1(t *testing.T) {
	code := codeOf(t, 0x400, map[int]string{
		0x100: marker + "00000200 000000c0", 0x140: marker + "000001c0 00000100",
		0x300: "02ce03fc 00000000 80800081 00100503 00000080" + counted("ab") + "fffffe00",
	})
	if r := code.Covering(0x160); r == nil || r.Entry != 0x110 {
		t.Errorf("got %+v", r)
	}
}

func TestCompileUnits(t *testing.T) {
	stamp := func(version string) string { return fmt.Sprintf("%x", ebcdic.Eyecatcher("20240115124527"+version)) }
	compiled := time.Date(2024, time.January, 15, 12, 45, 27, 0, time.UTC)
	xplink := marker + "00000100 000000c0"
	xplinkPPA1 := "02ce03fc 00000100 80800001 00100503 00000080" + counted("f")
	for what, test := range map[string]struct {
		parts    map[int]string
		want     le.Unit
		codeSize uint64
	}{
		"XL C++ with a service level": {
			parts: map[int]string{
				0x100: xplink, 0x200: xplinkPPA1, 0x300: "03010204 00000000 00000100 00000018 00000000 a1000000" + stamp("020401") + counted("PH12345"),
				0x400: "c0000000 84750238", 0x438: "00000003 848287" + counted("source"),
			},
			want: le.Unit{Member: 3, Language: "C++", Name: "source", Service: "PH12345"}, codeSize: 0x80,
		},
		"clang, which counts from the marker": {
			parts: map[int]string{0x100: xplink, 0x200: xplinkPPA1, 0x300: "03002204 00000000 00000000 00000018 00000000 85000000" + stamp("140000") + counted("JUNK")},
			want:  le.Unit{Member: 3, Language: "C"}, codeSize: 0x70,
		},
		"COBOL 6": {
			parts: map[int]string{
				0x110: "47f0f014 01c3c5c5 000001f8 000000f0", 0x200: "1ccea506 000001f0", 0x238: counted("f"),
				0x300: "04002203 00000000 00000100 00000018 fffffe10 02600000" + stamp("060100"), 0x428: "002a" + counted("PAYROLL"),
			},
			want: le.Unit{Member: 4, Language: "COBOL", Name: "PAYROLL", Address: 0x110},
		},
		"COBOL 3, with addresses": {
			parts: map[int]string{
				0x110: "47f0f028 00c3c5c5 00000200 00000014 47f0f001 98ceac00 00000300", 0x124 + 0x98: counted("f       "),
				0x300: "05000001 00000000 00000000 00000018 00000110 ffffffff" + stamp("030100"),
			},
			want: le.Unit{Member: 5, Language: "COBOL", Address: 0x110},
		},
	} {
		found := codeOf(t, 0x500, test.parts).InPage(0)
		if len(found) != 1 || found[0].Name != "f" || found[0].Unit == nil || found[0].CodeSize != test.codeSize {
			t.Fatalf("%s: got %+v", what, found)
		}
		got, want := found[0].Unit, test.want
		if got.Member != want.Member || got.Language != want.Language || got.Name != want.Name || got.Address != want.Address ||
			got.Service != want.Service || !got.Compiled.Equal(compiled) {
			t.Errorf("%s: got %+v, want %+v", what, got, want)
		}
	}
}
