package zos_test

import (
	"slices"
	"testing"

	"corestack/internal/ebcdic"
	"corestack/internal/format/mvs"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/internal/target/zos"
	"corestack/tools/fixture"
)

// operandsOf fails an instruction while R13 leads to data, R1 is 2, and no other register is known.
func operandsOf(t *testing.T, abend, code, data string) []report.Operand {
	const start, modeBit = 0x5000, 1 << 31
	failed := zos.FailedInstruction{Address: 0x1000, Code: fixture.Hex(t, code), Mode: mvs.Mode31}
	failed.Regs.Set(13, start|modeBit)
	failed.Regs.Set(1, 2)
	crash := &report.Crash{}
	crash.Code = abend
	zos.AddOperands(crash, failed, &mvs.Storage{Reader: memory.Block{Start: start, Data: fixture.Hex(t, data)}, Text: ebcdic.Default.Table()})
	return crash.Operands
}

// The lengths and the checks are from the Principles of Operation, chapters 7 and 8.
func TestOperands(t *testing.T) {
	type list = []report.Operand
	for _, test := range []struct {
		asm, abend, code, data string
		want                   list
	}{
		{asm: "AP 0(2,13),2(3,13)", abend: "S0C7", code: "fa12 d000 d002", data: "012c 404040", want: list{
			{Address: 0x5000, Length: 2, Bytes: "012c"}, {Address: 0x5002, Length: 3, Bytes: "404040", NotPacked: report.IsBlanks}}},
		{asm: "ZAP 0(1,13),1(1,13)", abend: "S0C7", code: "f800 d000 d001", data: "40 00", want: list{
			{Address: 0x5000, Length: 1, Bytes: "40"}, {Address: 0x5001, Length: 1, Bytes: "00", NotPacked: report.IsLowValues}}},
		{asm: "CVB 2,0(1,13)", abend: "S0C7", code: "4f21 d000", data: "ffff 0000000000000004", want: list{
			{Address: 0x5002, Length: 8, Bytes: "0000000000000004", NotPacked: report.IsPackedBlanks}}},
		{asm: "SRP 0(1,13),63,5", abend: "S0C7", code: "f005 d000 003f", data: "12", want: list{
			{Address: 0x5000, Length: 1, Bytes: "12", NotPacked: report.HasBadSign}}},
		{asm: "CDPT 0,0(1,13),8", abend: "S0C7", code: "ed00 d000 08ae", data: "12", want: list{
			{Address: 0x5000, Length: 1, Bytes: "12", NotPacked: report.HasBadSign}}},
		{asm: "CDPT 0,0(1,13),0 has no sign", abend: "S0C7", code: "ed00 d000 00ae", data: "12", want: list{{Address: 0x5000, Length: 1, Bytes: "12"}}},
		{asm: "EX 1,4(,13) of ZAP 0(1,13),1(1,13)", abend: "S0C7", code: "4410 d004", data: "0c f1f2f3 f800d000d001", want: list{
			{Address: 0x5000, Length: 1, Bytes: "0c"}, {Address: 0x5001, Length: 3, Bytes: "f1f2f3", NotPacked: report.IsText, Text: "123"}}},
		{asm: "MVC 0(2,0),0(13)", abend: "S0C4", code: "d201 0000 d000", data: "4040", want: list{
			{Address: 0, Length: 2}, {Address: 0x5000, Length: 2, Bytes: "4040"}}},
		{asm: "STM 14,1,0(13)", abend: "S0C4", code: "90e1 d000", want: list{{Address: 0x5000, Length: 16}}},
		{asm: "TR 0(1,13),1(13)", abend: "S0C4", code: "dc00 d000 d001", data: "0102", want: list{{Address: 0x5000, Length: 1, Bytes: "01"}, {Address: 0x5001}}},
		{asm: "AP 0(1,9),0(1,13) with R9 unknown", abend: "S0C7", code: "fa00 9000 d000", data: "40"},
		{asm: "A 13,0(,13) has replaced its base", abend: "S0C8", code: "5ad0 d000", data: "7fffffff"},
		{asm: "LA 1,0(,13)", abend: "S0C4", code: "4110 d000", data: "00"},
		{asm: "half of an AP", abend: "S0C7", code: "fa12 d000", data: "00"},
	} {
		if got := operandsOf(t, test.abend, test.code, test.data); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", test.asm, got, test.want)
		}
	}
}

func TestWhatIsNotPacked(t *testing.T) {
	for data, want := range map[string]report.NotPacked{
		"123c": "", "000f": "", "999a": "", "404b": "",
		"ffff": report.IsHighValues, "c1c2": report.IsText, "1a3c": report.HasBadDigit, "1234": report.HasBadSign,
	} {
		const compareWithItself = "f911 d000 d000"
		if got := operandsOf(t, "S0C7", compareWithItself, data)[0].NotPacked; got != want {
			t.Errorf("%s: got %q, want %q", data, got, want)
		}
	}
}
