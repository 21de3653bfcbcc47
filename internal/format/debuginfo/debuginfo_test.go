package debuginfo

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

var layout = memory.Layout{Order: memory.BigEndian, WordSize: 4}

const abbrevs = `
	01 11 01 1101 1206 0000 # 1: unit, with children: low_pc, high_pc
	02 2e 00 3110 1101 1206 0000 # 2: function: abstract_origin as ref_addr, low_pc, high_pc
	03 2e 00 0308 0000 # 3: function: name
	04 39 01 0308 0000 # 4: namespace, with children: name
	00`

// unitOf returns a version 4 unit that covers 0x100 bytes from start. Its children begin 20 bytes in.
func unitOf(t *testing.T, start, children string) []byte {
	body := fixture.Hex(t, "0004 00000000 04  01 "+start+" 00000100 "+children+" 00")
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
}

func resolve(t *testing.T, info []byte, addr uint64) (string, error) {
	d := newData(layout, 0x1000, func(name string) *object.Section {
		return object.NewSection(name, layout, map[string][]byte{".debug_info": info, ".debug_abbrev": fixture.Hex(t, abbrevs)}[name])
	})
	places, err := d.Resolve([]uint64{addr})
	if len(places[0].Calls) == 0 {
		return "", err
	}
	return places[0].Calls[0].Name, err
}

func TestNameFromAnotherUnitWithNoAranges(t *testing.T) {
	declarations := unitOf(t, "00001000", "04 6e7300  03 6600  00") // namespace ns { f }, with f at 24
	code := unitOf(t, "00002000", "02 00000018 00002000 00000010")
	if name, err := resolve(t, slices.Concat(declarations, code), 0x2008); name != "ns::f" || err != nil {
		t.Errorf("got %q, %v", name, err)
	}
}

func TestDamageEndsWithAnError(t *testing.T) {
	for want, children := range map[string]string{
		"cycle":             "02 00000014 00001000 00000010",
		"nest more than":    strings.Repeat("04 00 ", 2000),
		"cannot be decoded": "7f",
		"past the end":      "02 7fffffff 00001000 00000010",
	} {
		if name, err := resolve(t, unitOf(t, "00001000", children), 0x1008); name != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, %v; want an error with %q", name, err, want)
		}
	}
}

func TestLineHeaderCannotClaimAHugeList(t *testing.T) {
	header := fixture.Hex(t, "00000020 0005 04 00 00000018 01 01 01 fb 0e 01  01 0108 ffffffffffffff7f")
	if _, err := readLineHeader(layout.Cursor(header)); err == nil {
		t.Error("2^56 directories were accepted")
	}
}
