package ceedump

import (
	"fmt"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/report"
)

// entryFields is what the table of entries says of a frame, apart from its offset.
type entryFields struct {
	Symbol, Statement, Module, Unit, Service string
}

func entryFieldsOf(f *report.Frame) entryFields {
	return entryFields{Symbol: f.Symbol, Statement: f.Statement, Module: f.Module, Unit: f.CompileUnit, Service: f.Service}
}

func TestEntryTableWithAndWithoutColumns(t *testing.T) {
	tests := []struct {
		name string
		row  sampleRow
		want entryFields
		// ambiguous is what remains without columns, where that is less than want.
		ambiguous *entryFields
	}{
		{
			name: "every field",
			row:  sampleRow{statement: "17", module: "SHOP", unit: "price.c", service: "UI12345"},
			want: entryFields{Statement: "17", Module: "SHOP", Unit: "price.c", Service: "UI12345"},
		},
		{name: "no field"},
		{
			name: "no statement",
			row:  sampleRow{module: "SHOP", unit: "price.c", service: "HLE77E0"},
			want: entryFields{Module: "SHOP", Unit: "price.c", Service: "HLE77E0"},
		},
		{
			name: "a statement further right in its column",
			row:  sampleRow{statement: "    17", module: "SHOP", unit: "price.c"},
			want: entryFields{Statement: "17", Module: "SHOP", Unit: "price.c"},
		},
		{
			name: "a unit with no name",
			row:  sampleRow{module: "SHOP", unit: "** NoName **", service: "v1.2"},
			want: entryFields{Module: "SHOP", Service: "v1.2"},
		},
		{name: "only a unit with no name", row: sampleRow{unit: "** NoName **"}},
		{name: "asterisks", row: sampleRow{module: "********", unit: "price.c"}, want: entryFields{Unit: "price.c"}},
		{
			name: "only a module", row: sampleRow{statement: "17", module: "SHOP"},
			want: entryFields{Statement: "17", Module: "SHOP"}, ambiguous: &entryFields{Statement: "17"},
		},
		{name: "only a unit", row: sampleRow{unit: "PRICE"}, want: entryFields{Unit: "PRICE"}, ambiguous: &entryFields{}},
		{
			name: "a unit with a blank in it", row: sampleRow{module: "SHOP", unit: "my price.c"},
			want: entryFields{Module: "SHOP", Unit: "my price.c"}, ambiguous: &entryFields{},
		},
	}
	for _, test := range tests {
		test.row.number = 1
		test.row.offset = "+00000040"
		table := entryHeading + test.row.String()
		t.Run(test.name+" with columns", func(t *testing.T) {
			text := readSample(t, table)
			expectEqual(t, "fields", entryFieldsOf(soleFrame(t, text)), test.want)
			expectWarnings(t, text)
		})
		t.Run(test.name+" without columns", func(t *testing.T) {
			text := readSample(t, withoutColumns(table))
			got := entryFieldsOf(soleFrame(t, text))
			if test.ambiguous != nil {
				expectEqual(t, "fields", got, *test.ambiguous)
				expectWarnings(t, text, lostColumnsWarning+", so the load module and program unit of DSA 1 are")
				return
			}
			expectEqual(t, "fields", got, test.want)
			expectWarnings(t, text)
		})
	}
}

func TestEntryTableLayouts(t *testing.T) {
	onlyModule := sampleRow{number: 1, entry: "price", offset: "+00000040", module: "SHOP"}.String()
	full := sampleRow{number: 1, entry: "price", offset: "+00000040", module: "SHOP", unit: "price.c", service: "BUILD123"}.String()
	tests := []struct {
		name, text   string
		want         entryFields
		wantWarnings []string
	}{
		{name: "no heading", text: onlyModule, want: entryFields{Symbol: "price", Module: "SHOP"}},
		{name: "in capitals", text: strings.ToUpper(entryHeading + onlyModule), want: entryFields{Symbol: "PRICE", Module: "SHOP"}},
		{
			name: "other columns",
			text: "DSA  Entry   E  Offset  Load Mod  Program Unit  Service  Status\n" +
				"1    price   +00000040            PRICE                  Call\n",
			want: entryFields{Symbol: "price", Unit: "PRICE"},
		},
		{
			name: "a long name pushes the rest down",
			text: entryHeading + strings.Replace(onlyModule, "price       ", "Shop::price(int, long)\n"+strings.Repeat(" ", 22), 1),
			want: entryFields{Symbol: "Shop::price(int, long)", Module: "SHOP"},
		},
		{
			name: "a wrapped name has a number at the start of a line",
			text: entryHeading + "1 Array<int,\n4 >::at()\n+00000040 SHOP array.C Call\n",
			want: entryFields{Symbol: "Array<int, 4 >::at()", Module: "SHOP", Unit: "array.C"},
		},
		{
			name: "a routine named Call", text: entryHeading + strings.Replace(onlyModule, "price", "Call ", 1),
			want: entryFields{Symbol: "Call", Module: "SHOP"},
		},
		{
			name: "mail wrapped the row", text: entryHeading + strings.Replace(full, " price.c", "\nprice.c", 1),
			want: entryFields{Symbol: "price", Module: "SHOP", Unit: "price.c", Service: "BUILD123"},
		},
		{
			name: "wrapped and without columns", text: entryHeading + "1 price +00000040\nSHOP price.c Call\n",
			want: entryFields{Symbol: "price", Module: "SHOP", Unit: "price.c"},
		},
		{
			name: "a word next to a wrapped status is not a service", text: entryHeading + "1 price +00000040\nSHOP Call\n",
			want: entryFields{Symbol: "price"}, wantWarnings: []string{lostColumnsWarning},
		},
		{
			name: "a word on each line", text: entryHeading + "1\nprice\n+00000040\nSHOP\nprice.c\nCall\n",
			want: entryFields{Symbol: "price", Module: "SHOP", Unit: "price.c"},
		},
		{
			name: "cut before the unit", text: entryHeading + cutBefore(t, full, "price.c") + "\nmore\n",
			want: entryFields{Symbol: "price", Module: "SHOP"}, wantWarnings: []string{cutRowsWarning},
		},
		{
			name: "every line is cut inside the module", text: eachLine(entryHeading+full, func(line string) string { return line[:48] }) + "more\n",
			want: entryFields{Symbol: "price"}, wantWarnings: []string{cutRowsWarning},
		},
		{
			name: "the text ends inside the statement", text: entryHeading + "    1     price       +00000040  1",
			want: entryFields{Symbol: "price"}, wantWarnings: []string{cutRowsWarning},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			f := soleFrame(t, text)
			expectEqual(t, "fields", entryFieldsOf(f), test.want)
			expectEqual(t, "offset", f.Offset, new(report.Offset(0x40)))
			expectWarnings(t, text, test.wantWarnings...)
		})
	}
}

func TestWhichRowsAreFrames(t *testing.T) {
	const addressOfFirst = addressHeading + "1 30000100 20000000 20000000 +00000010 20250304 C/C++\n"
	a := callRow(1, "a")
	b := callRow(2, "b")
	c := callRow(3, "c")
	tests := []struct {
		name, text string
		want       string
		// wantGaps names the frames before which a row is missing.
		wantGaps []string
		wantStop report.Stop
	}{
		{name: "nothing shows the end", text: entryHeading + a + b, want: "a b", wantStop: report.EndOfText},
		{name: "one of LE's roots ends the stack", text: entryHeading + a + callRow(2, "CEEBBEXT"), want: "a CEEBBEXT", wantStop: report.Outermost},
		{name: "both tables end together", text: entryHeading + a + addressOfFirst, want: "a", wantStop: report.Outermost},
		{name: "the second table is shorter", text: entryHeading + a + b + addressOfFirst, want: "a b", wantStop: report.EndOfText},
		{name: "a row is missing", text: entryHeading + a + c, want: "a c", wantGaps: []string{"c"}, wantStop: report.EndOfText},
		{name: "the first row is missing", text: entryHeading + b + c, want: "b c", wantGaps: []string{"b"}, wantStop: report.EndOfText},
		{
			name: "a row has lost its offset", text: entryHeading + a + "2 b SHOP shop.c Call\n" + c,
			want: "a c", wantGaps: []string{"c"}, wantStop: report.EndOfText,
		},
		{name: "all on one line", text: strings.ReplaceAll(entryHeading+a+b+c, "\n", " "), want: "a b c", wantStop: report.EndOfText},
		{name: "an offset in prose", text: entryHeading + a + "it failed at +00000020 twice\n", want: "a", wantStop: report.EndOfText},
		{name: "a loose row needs a status", text: a + "2 tries reached +00000020\n", want: "a", wantStop: report.EndOfText},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, test.text)
			thread := soleTraceback(t, text).Thread
			var gaps []string
			for _, f := range thread.Frames {
				if f.MayFollowGap {
					gaps = append(gaps, f.Symbol)
				}
			}
			expectEqual(t, "frames", summarize(text), []string{test.want})
			expectEqual(t, "gaps", gaps, test.wantGaps)
			expectEqual(t, "stop", thread.Stop, test.wantStop)
		})
	}
}

func TestAddressTable(t *testing.T) {
	tests := []struct {
		name, offset, row string
		wantEntry         *report.Address
		want              report.ZOSFrame
		wantArch          arch.Name
		wantWarnings      []string
	}{
		{
			name: "31-bit", offset: "+00000040",
			row:       "1     30000200   20001100   20001000   +00000140  20250304   COBOLV5+ EBCDIC",
			wantEntry: new(report.Address(0x20001100)), wantArch: "s390",
			want: report.ZOSFrame{
				DSA: new(report.Address(0x30000200)), DSAFormat: report.Up, CallInstruction: new(report.Address(0x20001140)),
				CompileUnitAddress: 0x20001000, CompileUnitOffset: new(report.Offset(0x140)), Compiled: "2025-03-04", Language: "COBOL", Member: 4,
			},
		},
		{
			name: "31-bit XPLINK with a negative offset", offset: "-00000100",
			row:       "1     30000200   20001100   20001000   +00000000  ********   C/C++     POSIX  XPLINK",
			wantEntry: new(report.Address(0x20001100)), wantArch: "s390",
			want: report.ZOSFrame{
				DSA: new(report.Address(0x30000200)), DSAFormat: report.Down, CallInstruction: new(report.Address(0x20001000)),
				CompileUnitAddress: 0x20001000, CompileUnitOffset: new(report.Offset(0)), Language: "C/C++", Member: 3,
			},
		},
		{
			name: "64-bit", offset: "+00000040",
			row:       "1     00000050_00000200  0000000020001100    0000000000000000  ********    19991231  ENT PL/I",
			wantEntry: new(report.Address(0x20001100)), wantArch: "s390x",
			want: report.ZOSFrame{
				DSA: new(report.Address(0x50_0000_0200)), DSAFormat: report.Down, CallInstruction: new(report.Address(0x20001140)),
				Compiled: "1999-12-31", Language: "PL/I", Member: 11,
			},
		},
		{
			name: "nothing is known", offset: "+00000040",
			row:      "1     30000200   ********   ********   ********   ********",
			wantArch: "s390",
			want:     report.ZOSFrame{DSA: new(report.Address(0x30000200)), DSAFormat: report.Up},
		},
		{
			name: "cut after the entry", offset: "+00000040",
			row:       "1     30000200   20001100   2000",
			wantEntry: new(report.Address(0x20001100)), wantArch: "s390", wantWarnings: []string{cutRowsWarning},
			want: report.ZOSFrame{DSA: new(report.Address(0x30000200)), DSAFormat: report.Up, CallInstruction: new(report.Address(0x20001140))},
		},
		{
			name: "cut inside the date", offset: "+00000040",
			row:      "1     30000200   ********   ********   ********   2025",
			wantArch: "s390", wantWarnings: []string{cutRowsWarning},
			want: report.ZOSFrame{DSA: new(report.Address(0x30000200)), DSAFormat: report.Up},
		},
		{
			name: "the frame's own row is missing", offset: "+00000040",
			row:          "2     30000200   20001100   20001000   +00000140  20250304   CEL",
			wantWarnings: []string{cutRowsWarning},
		},
	}
	for _, test := range tests {
		tables := entryHeading + sampleRow{number: 1, entry: "price", offset: test.offset}.String() + addressHeading + "    " + test.row
		for form, tables := range map[string]string{" with columns": tables, " without columns": withoutColumns(tables)} {
			t.Run(test.name+form, func(t *testing.T) {
				text := readSample(t, tables)
				f := soleFrame(t, text)
				expectEqual(t, "entry", f.Entry, test.wantEntry)
				expectEqual(t, "fields", f.ZOSFrame, test.want)
				expectEqual(t, "arch", text.Dump.Arch, test.wantArch)
				expectWarnings(t, text, test.wantWarnings...)
			})
		}
	}
}

func TestAnotherPartOfTheDumpSettlesALostColumn(t *testing.T) {
	addresses := func(unit string) string {
		return addressHeading + "1 30000200 20001100 " + unit + " ******** 20250304 CEL\n"
	}
	tests := []struct {
		name, word, rest string
		wantModule       string
		wantWarnings     []string
	}{
		{name: "the unit has no address", word: "SHOP", rest: addresses("00000000"), wantModule: "SHOP"},
		{name: "the unit has an address", word: "SHOP", rest: addresses("20001000"), wantWarnings: []string{lostColumnsWarning}},
		{name: "the word is a file's name", word: "price.c", rest: addresses("00000000"), wantWarnings: []string{lostColumnsWarning}},
		{name: "the block names another unit", word: "SHOP", rest: sampleBlock(protection), wantModule: "SHOP"},
		{name: "the block names the same unit", word: "price.c", rest: sampleBlock(protection), wantWarnings: []string{lostColumnsWarning}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := readSample(t, entryHeading+"1 price +00000040 "+test.word+" Call\n"+test.rest)
			expectEqual(t, "module", soleFrame(t, text).Module, test.wantModule)
			expectWarnings(t, text, test.wantWarnings...)
		})
	}
}

func TestPathTable(t *testing.T) {
	table := entryHeading + sampleRow{number: 1, entry: "price", offset: "+00000040", module: "SHOP", unit: "price.c"}.String()
	const both = "    1     price       /src/price.c                                        /lib/SHOP\n"
	tests := []struct {
		name, before, rows string
		wantUnit, wantPath string
	}{
		{name: "both paths", before: table, rows: both, wantUnit: "/src/price.c", wantPath: "/lib/SHOP"},
		{name: "on lines of their own", before: table, rows: "1 price\n   /src/price.c\n      /lib/SHOP\n", wantUnit: "/src/price.c", wantPath: "/lib/SHOP"},
		{name: "only the unit", before: table, rows: "1     price    /src/price.c\n", wantUnit: "/src/price.c"},
		{name: "only the module", before: table, rows: "1     price              /lib/SHOP\n", wantUnit: "price.c", wantPath: "/lib/SHOP"},
		{name: "a module with no path", before: table, rows: "1 price /src/price.c SHOP\n", wantUnit: "/src/price.c"},
		{name: "paths of other names", before: table, rows: "1 price /src/tax.c /lib/BANK\n", wantUnit: "price.c"},
		{name: "rows of other frames", before: table, rows: "1 tax /src/price.c /lib/SHOP\n9 price /src/price.c /lib/SHOP\n", wantUnit: "price.c"},
		{name: "after a message", before: sampleMessage(protection, "price"), rows: both, wantUnit: "/src/price.c", wantPath: "/lib/SHOP"},
	}
	for _, test := range tests {
		paths := pathHeading + test.rows
		for form, paths := range map[string]string{" with columns": paths, " without columns": withoutColumns(paths)} {
			t.Run(test.name+form, func(t *testing.T) {
				text := readSample(t, test.before+paths)
				expectEqual(t, "unit", soleFrame(t, text).CompileUnit, test.wantUnit)
				expectEqual(t, "modules", text.Modules, []report.Module{{Name: "SHOP", Path: test.wantPath, Match: report.Unverified}})
			})
		}
	}
}

func TestSingleTable(t *testing.T) {
	const table = `
DSA Addr  Program Unit  PU Addr   PU Offset  Entry         E Addr    E  Offset   Statement  Load Mod  Service  Status
30000300  CEEHDSP       0A000000  +00004000  CEEHDSP       0A000000  +00004000              CEEPLPKA  UK12345  Call
30000200                20001000  +00000140  Shop::price(int, long)
                                                           20001100  +00000040          17  SHOP               Exception
30000100  shop.c        20000000  +00000080  main          20000000  +00000080              SHOP               Call
`
	want := []entryFields{
		{Symbol: "CEEHDSP", Module: "CEEPLPKA", Unit: "CEEHDSP", Service: "UK12345"},
		{Symbol: "Shop::price(int, long)", Statement: "17", Module: "SHOP"},
		{Symbol: "main", Module: "SHOP", Unit: "shop.c"},
	}
	for form, table := range map[string]string{"with columns": table, "without columns": withoutColumns(table)} {
		t.Run(form, func(t *testing.T) {
			text := readSample(t, table)
			traceback := soleTraceback(t, text)
			var got []entryFields
			for _, f := range traceback.Thread.Frames {
				got = append(got, entryFieldsOf(f))
			}
			expectEqual(t, "fields", got, want)
			expectWarnings(t, text)

			fault := traceback.Thread.Frames[1]
			expectEqual(t, "function", fault.Function, "Shop::price")
			expectEqual(t, "DSA", fault.DSA, new(report.Address(0x30000200)))
			expectEqual(t, "unit's address", fault.CompileUnitAddress, 0x20001000)
			expectEqual(t, "call", fault.CallInstruction, new(report.Address(0x20001140)))
			expectEqual(t, "crash", traceback.Crash, &report.Crash{Thread: "1", Original: &report.Original{Frame: new(1)}})
			expectEqual(t, "modules", text.Modules, []report.Module{{Name: "CEEPLPKA", Match: report.Unverified}, {Name: "SHOP", Match: report.Unverified}})
		})
	}
}

func TestRowsThatAreNumberedInHex(t *testing.T) {
	var table, addresses strings.Builder
	for number := 9; number <= 0x11; number++ {
		fmt.Fprintf(&table, "    %08X  routine_%04d+00000040  SHOP                     Call\n", number, number)
		fmt.Fprintf(&addresses, "    %08X  %08X   00002000   00001000   +00001040  20250304   C/C++\n", number, 0x100*number)
	}
	const heading = "    DSA       Entry       E  Offset  Load Mod  Program Unit   Status\n"
	frames := soleTraceback(t, readSample(t, heading+table.String()+addressHeading+addresses.String())).Thread.Frames
	expectEqual(t, "frames", len(frames), 9)
	for i, f := range frames {
		expectEqual(t, "name", f.Symbol, fmt.Sprintf("routine_%04d", 9+i))
		expectEqual(t, "DSA", f.DSA, new(report.Address(0x100*(9+i))))
		expectEqual(t, "gap", f.MayFollowGap, i == 0)
	}
}

func TestHalvesOfASingleTable(t *testing.T) {
	const table = `DSA Addr  Program Unit  PU Addr   PU Offset  Entry         E Addr    E  Offset   Statement  Load Mod  Service  Status
30000300  CEEHDSP       0A000000  +00004000  CEEHDSP       0A000000  +00004000              CEEPLPKA  UK12345  Call
30000200  price.c       20001000  +00000140  price         20001100  +00000040          17  SHOP               Exception
30000100  shop.c        20000000  +00000080  main          20000000  +00000080              SHOP               Call
`
	const entryColumn = 45
	part := func(from, to int) string {
		return eachLine(table, func(line string) string { return line[from:min(to, len(line))] })
	}
	_, right, _ := strings.Cut(part(entryColumn, len(table)), "\n")
	offset := new(report.Offset(0x40))
	tests := []struct {
		name, text string
		want       entryFields
		wantOffset *report.Offset
	}{
		{name: "the right half", text: right, want: entryFields{Symbol: "price", Statement: "17", Module: "SHOP"}, wantOffset: offset},
		{name: "with a cut status", text: edited(right, "Exception", "Exce"), want: entryFields{Symbol: "price", Statement: "17", Module: "SHOP"}, wantOffset: offset},
		{name: "cut at 80", text: part(0, 80), want: entryFields{Symbol: "price", Unit: "price.c"}, wantOffset: offset},
		{name: "cut inside the offset", text: part(0, 72), want: entryFields{Symbol: "price", Unit: "price.c"}, wantOffset: offset},
		{name: "cut inside the entry's address", text: part(0, 64), want: entryFields{Symbol: "price", Unit: "price.c"}},
		{name: "cut inside the name", text: part(0, 48), want: entryFields{Unit: "price.c"}},
		{name: "both halves", text: part(0, 48) + right, want: entryFields{Symbol: "price", Statement: "17", Module: "SHOP", Unit: "price.c"}, wantOffset: offset},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			frames := soleTraceback(t, readSample(t, test.text)).Thread.Frames
			expectEqual(t, "frames", len(frames), 3)
			expectEqual(t, "fields", entryFieldsOf(frames[1]), test.want)
			expectEqual(t, "offset", frames[1].Offset, test.wantOffset)
			expectEqual(t, "call", frames[1].CallInstruction, new(report.Address(0x20001140)))
		})
	}
}

func TestLEsHandlerShowsAFailureWhoseRowIsLost(t *testing.T) {
	handler := entryHeading + callRow(1, "report") + callRow(2, "CEEHDSP")
	failure := findingsOf(t, readSample(t, handler+callRow(3, "CEEHRNUH"))).Failures[0]
	expectEqual(t, "crashed", failure.Thread.Crashed, true)
	expectEqual(t, "blamed", failure.Crash.Frame, nil)
	expectEqual(t, "doubt", failure.Doubt, noConditionDoubt)

	whole := soleTraceback(t, readSample(t, handler+callRow(3, "CEEBBEXT")))
	expectEqual(t, "a whole stack with no Exception", whole.Crash, nil)
}
