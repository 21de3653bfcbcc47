package ceedump

import (
	"encoding/hex"
	"strings"
	"testing"

	"corestack/internal/ebcdic"
	"corestack/internal/report"
	"corestack/internal/target"
)

// badDataCEEDUMP fails at AP 8(4,R9),16(4,R9). Its second operand is blanks.
var badDataCEEDUMP = strings.Replace(sampleCEEDUMP("SHOPJOB", dataException), endMessage, `      Machine State:
        ILC..... 0006    Interruption Code..... 0007
        PSW..... 078D1400 A0001146
        GPR0..... ********_00000001  GPR1..... ********_********  GPR2..... 00000000_00000003  GPR3..... 00000000_00000004
        GPR8..... 00000000_00000009  GPR9..... 00000000_A0002000
    Storage dump near condition, beginning at location: 20001130
      +000000 20001130  07000700 07000700 07000700 07000700  FA339008 90100700 07000700 07000700  |................................|
  Parameters, Registers, and Variables for Active Routines:
    CEEHDSP (DSA address 30000300):
      UPSTACK DSA
      Saved Registers:
        GPR0..... 00000011  GPR1..... ********  GPR13.... 30000300
    price (DSA address 30000200):
      Saved Registers:
        GPR0..... 00000022
      Storage around GPR9 (20002000)
        +0000 20002000  00000000 00000000 0000123C 00000000  40404040 00000000 00000000 00000000  |................    ............|
`+endMessage, 1)

func findingsOf(t *testing.T, text *Text) *target.Findings {
	t.Helper()
	findings, err := text.findings(target.Options{CodePage: ebcdic.Default, Details: target.Details{Registers: true}})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

// spell gives registers as "r0=0x1 psw=0x2".
func spell(registers report.Registers) string {
	var words []string
	for _, r := range registers {
		words = append(words, r.Name+"="+r.Value.String())
	}
	return strings.Join(words, " ")
}

// stored returns bytes of the first traceback's storage in hex, with two dots for each that is absent.
func stored(text *Text, address uint64, length int) string {
	var spelled strings.Builder
	for i := range length {
		one := make([]byte, 1)
		if text.Tracebacks[0].storage.Read(one, address+uint64(i)) != nil {
			spelled.WriteString("..")
			continue
		}
		spelled.WriteString(hex.EncodeToString(one))
	}
	return spelled.String()
}

func TestRowsOfStorage(t *testing.T) {
	const row = "  +0000 20001000  01020304 05060708  |........|\n"
	const whole = "0102030405060708"
	tests := []struct {
		name, rows, want string
	}{
		{name: "one row", rows: row, want: whole + ".."},
		{name: "a 64-bit address", rows: "  -0010 00000000_20001000  01020304  |....|\n", want: "01020304.."},
		{name: "a short last word", rows: "  +000000 20001000  01020304 0506  |......|\n", want: "010203040506.."},
		{name: "cut inside a word", rows: "  +0000 20001000  01020304 0506\n", want: "01020304...."},
		{name: "wrapped", rows: "  +0000 20001000  01020304\n05060708  |Traceback:\n1 a +00000010 Call|\n", want: whole + ".."},
		{name: "in a log", rows: "09.14.07 JOB00001  +" + row, want: whole},
		{name: "a bar among the characters", rows: "  +0000 20001000  4F4F4F4F  |||||||\n", want: "4f4f4f4f.."},
		{name: "repeated", rows: row + "  +0008 20001008 - +000011 20001011   same as above\n", want: whole + whole + "0102.."},
		{
			name: "repeated after a page heading", want: whole + whole + "..",
			rows: row + samplePageHeading(failureTitle, "SHOPJOB", 2) + "  +0008 20001008 - +00000F 2000100F   same as above\n",
		},
		{name: "a cut row is not repeated", rows: "  +0000 20001000  01020304 05\n  +0008 20001008 - +00000F 2000100F   same as above\n", want: "01020304" + strings.Repeat("..", 12)},
		{name: "a cut repeat", rows: row + "  +0008 20001008 - +00000F 2000100\n", want: whole + "...."},
		{name: "inaccessible", rows: row + "  +0008 20001008  Inaccessible storage.\n", want: whole + ".."},
		{name: "rows that overlap", rows: "  +0000 20001004  05060708 090A0B0C  |........|\n" + row, want: whole + "090a0b0c.."},
		{name: "at the top of the address space", rows: "  +0000 FFFFFFFFFFFFFFFE  01020304  |....|\n" + row, want: whole},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, strings.Replace(sampleCEEDUMP("SHOPJOB", protection), endMessage, test.rows+endMessage, 1))
			expectEqual(t, "tracebacks", summarize(text), []string{protectionInDump})
			expectEqual(t, "storage", stored(text, 0x20001000, len(test.want)/2), test.want)
		})
	}
}

func TestEachReportHasOnlyItsOwnStorage(t *testing.T) {
	const row = "  +0000 20001000  01020304  |....|\n"
	first := sampleCEEDUMP("FIRST", protection)
	second := strings.Replace(sampleCEEDUMP("SECOND", dataException), endMessage, row+endMessage, 1)
	expectEqual(t, "storage", stored(readSample(t, row+first+row+second), 0x20001000, 1), "..")
	expectEqual(t, "storage", stored(readSample(t, second+first), 0x20001000, 1), "01")
}

func TestTheRegistersAndOperandsOfACEEDUMP(t *testing.T) {
	findings := findingsOf(t, readSample(t, badDataCEEDUMP))
	crash := findings.Failures[0].Crash
	expectEqual(t, "the newest frame's", spell(findings.Threads[0].Registers), "r0=0x11 r13=0x30000300")
	expectEqual(t, "the fault's", spell(crash.Original.Registers), "r0=0x1 r2=0x3 r3=0x4 r8=0x9 r9=0xa0002000 psw=0x20001146")
	expectEqual(t, "instruction", crash.Instruction.Bytes, "fa3390089010")
	expectEqual(t, "operands", crash.Operands, []report.Operand{
		{Address: 0x20002008, Length: 4, Bytes: "0000123c"},
		{Address: 0x20002010, Length: 4, Bytes: "40404040", NotPacked: report.IsBlanks},
	})
}

func TestSavedRegistersGiveNoOperands(t *testing.T) {
	text := edited(badDataCEEDUMP, "        GPR0..... ********_00000001", "none", "GPR0..... 00000022", "GPR9..... 20002000")
	crash := findingsOf(t, readSample(t, text)).Failures[0].Crash
	expectEqual(t, "the fault's", spell(crash.Original.Registers), "r9=0x20002000")
	expectEqual(t, "operands", crash.Operands, nil)
}

func TestRegistersDoNotChangeTheKindOfAFailure(t *testing.T) {
	// L R1,0(,R9) with R9 zero.
	text := edited(badDataCEEDUMP, dataException, protection, "0006", "0004", "0007", "0004", "A0001146", "A0001144", "FA339008", "58109000", "A0002000", "00000000")
	crash := findingsOf(t, readSample(t, text)).Failures[0].Crash
	expectEqual(t, "address", crash.Original.Address, new(report.Address(0)))
	expectEqual(t, "kind", crash.Kind, report.BadAccess)
}

func TestFormsOfRegisters(t *testing.T) {
	tests := []struct {
		name, text, want string
	}{
		{name: "ranges", text: "GPR  0-3  00000001  00000002\n GPR 12-15 0000000C 0000000D END", want: "r0=0x1 r1=0x2 r12=0xc r13=0xd"},
		{name: "hex ranges", text: "GPR C-E 00000001_0000000C\n GPR F   00000000_0000000F", want: "r12=0x10000000c r15=0xf"},
		{name: "with access registers", text: "AR/GR 0: 00000009/00000001   A: 00000009/0000000A", want: "r0=0x1 r10=0xa"},
		{name: "a cut value", text: "GR 0: 00000001   1: 0000\n 2: 00000003", want: "r0=0x1 r2=0x3"},
		{name: "half of a value", text: "GPR0..... 0000005000000001  GPR1..... 00000050", want: "r0=0x5000000001"},
		{name: "more values than the label names", text: "GPR 0-1 00000001 00000002 00000003", want: "r0=0x1 r1=0x2"},
		{name: "other text ends them", text: "GR 0: 00000001 FPR 1: 00000002", want: "r0=0x1"},
	}
	for _, test := range tests {
		state := &machineState{}
		state.readRegisters(test.text)
		expectEqual(t, test.name, spell(state.list()), test.want)
	}
}
