package progobj_test

import (
	"testing"

	"corestack/internal/ebcdic"
	"corestack/internal/format/progobj"
	"corestack/tools/fixture"
)

func TestParseHeader(t *testing.T) {
	got, ok := progobj.ParseHeader(fixture.ProgramObject("PAYROLL", make([]byte, 0x234)), ebcdic.Default.Table())
	if want := (progobj.Header{Name: "PAYROLL", TextOffset: fixture.ProgramObjectText, TextSize: 0x234}); !ok || got != want {
		t.Errorf("got %+v", got)
	}
}

func FuzzProgramObjectHeader(f *testing.F) {
	f.Add(fixture.ProgramObject("PAYROLL", []byte{1})[:0x100])
	page := ebcdic.Default.Table()
	f.Fuzz(func(t *testing.T, head []byte) {
		if header, ok := progobj.ParseHeader(head, page); ok && header.TextSize == 0 {
			t.Error("an object with no text was taken")
		}
	})
}
