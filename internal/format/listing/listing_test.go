package listing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"corestack/internal/format/listing"
	"corestack/tools/fixture"
)

func sample(t testing.TB, name string) string {
	return string(fixture.Read(t, fixture.Path("..", "listing", name)))
}

func parse(text string) listing.Contents {
	return listing.Parse(slices.Values(strings.Split(text, "\n")))
}

func onlyProgram(t *testing.T, text string) *listing.Program {
	t.Helper()
	programs := parse(text).Programs
	if len(programs) != 1 {
		t.Fatalf("got %d programs", len(programs))
	}
	return programs[0]
}

// expectStatements takes zero for an offset that must have none.
func expectStatements(t *testing.T, p *listing.Program, want map[uint64]int) {
	t.Helper()
	for offset, statement := range want {
		if span, _ := p.SpanAt(offset); span.Statement != statement {
			t.Errorf("offset %#x: got statement %d, want %d", offset, span.Statement, statement)
		}
	}
}

const (
	heading = "1PP 5655-S71 IBM Enterprise COBOL for z/OS  4.2.0               TAXES     Date 11/28/2019  Time 14:09:50   Page     2\n"
	source  = heading + `   LineID  PL SL  ----+-*A-1-B--+----2----+----3----+----4----+----5----+----6----+----7-|--+----8 Map and Cross Reference
0  000001         000100 IDENTIFICATION DIVISION.                                         TAXES001
   000002         000200* The PROGRAM-ID follows.
   000003         000300 PROGRAM-ID.
   000004         000400     'TAX-TABLES'.
   000010C     1  000100     ADD 1 TO COUNTER                                             TAXES010 7
   000011   1  2  001100     MOVE A TO B
`
)

func TestCOBOLSource(t *testing.T) {
	p := onlyProgram(t, source)
	if name := p.Sections[0].Name; name != "TAX-TABLES" {
		t.Errorf("got the name %q", name)
	}
	if want := time.Date(2019, time.November, 28, 14, 9, 50, 0, time.UTC); !p.Compiled.Equal(want) {
		t.Errorf("got the time %v", p.Compiled)
	}
	want := []listing.Line{{Number: 10, Text: "     ADD 1 TO COUNTER"}, {Number: 11, Text: "     MOVE A TO B"}}
	if got := p.Around(10, 2); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestCOBOLList(t *testing.T) {
	// The second word of the prolog is its eyecatcher.
	expectStatements(t, onlyProgram(t, sample(t, "payroll.lst")), map[uint64]int{0: 2, 4: 0, 0x5c: 25, 0x62: 26, 0x66: 26, 0x68: 27, 0x72: 0})
}

func TestOlderCOBOLList(t *testing.T) {
	p := onlyProgram(t, source+heading+`0000009 *MAIN
 000010  ADD
    000310  5820 912C               L     2,300(0,9)              BLW=0
    000314  FA10 2000 A010          AP    0(2,2),16(1,10)         COUNTER
    000320                 GN=14    EQU   *
`+heading+`0   000320  1F66                    SLR   6,6
 000011  MOVE
    000322  D203 2008 2010          MVC   8(4,2),16(2)            B
`)
	expectStatements(t, p, map[uint64]int{0x314: 10, 0x31a: 0, 0x320: 10, 0x322: 11, 0x328: 0})
}

func TestCOBOLOffsets(t *testing.T) {
	const columns = "0LINE #  HEXLOC  VERB                        LINE #  HEXLOC  VERB                        LINE #  HEXLOC  VERB\n"
	p := onlyProgram(t, source+heading+columns+` 000010  000200 PERFORM                      000020  000200 ADD                          000021  00021A IF
`+heading+columns+` 000011  000230 MOVE                         000020
 000240 ADD                          0000?? 000250 MOVE
 000012  000260 GOBACK
 000040  000100 DISPLAY                      000041  000210 GOBACK
`)
	expectStatements(t, p, map[uint64]int{
		0x1fe: 0, 0x200: 20, 0x218: 20, 0x21a: 21, 0x230: 11,
		0x240: 0, 0x250: 0, // an entry between these is damaged
		0x260: 12, 0x1000: 0,
		0x100: 0, // a nested program, which counts from its own start
	})
}

func TestEachCompilationIsOneProgram(t *testing.T) {
	later := strings.Replace(source, "14:09:50", "14:09:52", 1)
	failed := source + "0End of compilation 1,  program TAXES,  highest severity 12.\n"
	for text, want := range map[string]int{source + later: 2, failed: 0, failed + later: 1, heading + "   000001 is a report's row": 0} {
		if got := len(parse(text).Programs); got != want {
			t.Errorf("got %d programs, want %d, in:\n%s", got, want, text)
		}
	}
}

func TestAssembler(t *testing.T) {
	p := onlyProgram(t, sample(t, "taxrate.lst"))
	wantSymbols := []listing.Section{{Name: "TAXINIT", Length: 8}, {Name: "TAXRATE", Start: 8, Length: 0x50}, {Name: "TAXLOOK", Start: 0xc}}
	if got := slices.Concat(p.Sections, p.Entries); !slices.Equal(got, wantSymbols) {
		t.Errorf("got %v", got)
	}
	expectStatements(t, p, map[uint64]int{
		0: 2, 4: 0, 0x16: 12, 0x2e: 26, 0x58: 0,
		0x10: 10, // a DSECT has a constant there
		0x26: 14, // in a macro's expansion that is not printed
	})
}

func TestWideAssemblerWithGOFF(t *testing.T) {
	p := onlyProgram(t, ` Symbol   Type   Id     Address  Length   Owner Id Flags Alias-of
0LOOKUP_A_LONG_NAME
           SD 00000001
 B_IDRL    ED 00000002                   00000001
 B_TEXT    ED 00000003 00000010 00000008 00000001    00
0  Loc    Object Code      Addr1    Addr2    Stmt  Source Statement                          HLASM R6.0  2025/12/13 11.15
000000010 90EC D00C               0000000C      2          STM   14,12,12(13)
                     R:B 00000000               3          USING *,11
 00000014 C0E5 0000 0000          00000000      4          BRASL 14,OTHER
`)
	if want := (listing.Section{Name: "LOOKUP_A_LONG_NAME", Start: 0x10, Length: 8}); p.Sections[0] != want {
		t.Errorf("got %v", p.Sections)
	}
	expectStatements(t, p, map[uint64]int{0x10: 2, 0x14: 4})
	if call, _ := p.SpanAt(0x14); string(call.FixedBytes()) != "\xc0\xe5" {
		t.Errorf("the binder fills in the distance, but got %x", call.FixedBytes())
	}
}

func TestMachineControl(t *testing.T) {
	// This is what the command to print and advance one line decodes to.
	const printAndAdvance = "\u008d"
	text := printAndAdvance + strings.ReplaceAll(sample(t, "taxrate.lst"), "\n", "\n"+printAndAdvance)
	if got, want := describe(parse(text)), describe(parse(sample(t, "taxrate.lst"))); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestBinderMap(t *testing.T) {
	m := parse(sample(t, "payroll.lst")).Maps[0]
	want := []listing.Section{{Name: "PAYROLL", Length: 0x200}, {Name: "CEESTART", Start: 0x200, Length: 0xb0}, {Name: "TAXRATE", Start: 0x2b0, Length: 0x50}}
	if !slices.Equal(m.Sections, want) || m.Size != 0x300 || !slices.Equal(m.Names, []string{"PAYROLL"}) {
		t.Errorf("got %+v", m)
	}
}

// describe leaves out the blanks, since a wrap may not keep their number.
func describe(contents listing.Contents) string {
	var text strings.Builder
	for _, p := range contents.Programs {
		fmt.Fprint(&text, *p)
	}
	for _, m := range contents.Maps {
		fmt.Fprint(&text, *m)
	}
	return strings.ReplaceAll(text.String(), " ", "")
}

func TestWrappedLinesGiveTheSame(t *testing.T) {
	const width = 72
	for name, cut := range map[string]func(line string) (string, string){
		"at a column": func(line string) (string, string) { return line[:width], line[width:] },
		"after a blank": func(line string) (string, string) {
			end := strings.LastIndex(line[:width], " ") + 1
			if end == 0 {
				end = width
			}
			return line[:end], line[end:]
		},
		"without the blanks": func(line string) (string, string) {
			end := strings.LastIndex(line[:width], " ")
			if end < 0 {
				word, rest, _ := strings.Cut(line, " ")
				return word, rest
			}
			return strings.TrimRight(line[:end], " "), strings.TrimLeft(line[end:], " ")
		},
	} {
		clean := sample(t, "payroll.lst") + sample(t, "taxrate.lst")
		var wrapped []string
		for line := range strings.SplitSeq(clean, "\n") {
			for len(line) > width {
				var first string
				first, line = cut(line)
				wrapped = append(wrapped, first)
			}
			wrapped = append(wrapped, line)
		}
		if got, want := describe(listing.Parse(slices.Values(wrapped))), describe(parse(clean)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestTooManyRows(t *testing.T) {
	contents := listing.Parse(func(yield func(string) bool) {
		more := yield(heading[:len(heading)-1])
		for i := 0; more && i <= listing.MaxRows; i++ {
			more = yield("    000320  1F66   SLR   6,6")
		}
	})
	if !contents.IsCut || len(contents.Programs) != 0 {
		t.Errorf("got %d programs; cut: %t", len(contents.Programs), contents.IsCut)
	}
}

func FuzzListing(f *testing.F) {
	f.Add(sample(f, "payroll.lst"))
	f.Add(sample(f, "taxrate.lst"))
	f.Add(source + " LINEID  HEXLOC  VERBCODE\n 000010  000200  ADD  000011  000210  MOVE\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, p := range parse(text).Programs {
			if len(p.Sections) == 0 {
				t.Error("a program has no name")
			}
			for i, span := range p.Code {
				if span.End <= span.Start || i > 0 && span.Start < p.Code[i-1].Start {
					t.Errorf("span %d is %+v", i, span)
				}
				p.SpanAt(span.Start)
				p.Around(span.Statement, 2)
			}
		}
	})
}
