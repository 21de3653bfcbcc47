package zosdump_test

import (
	"slices"
	"testing"

	"corestack/internal/report"
)

func onePage() []byte { return file(record{asid: payroll, address: 0x7000}) }

func TestHeader(t *testing.T) {
	for _, test := range []struct {
		name   string
		header fields
		want   report.ZOSDump
	}{
		{name: "stand-alone", header: fields{PRD64DUMPT: {1}}, want: report.ZOSDump{Type: report.StandAloneDump}},
		{name: "SVC", header: fields{PRD64DUMPT: {2}, PRDMODNM: text("IEAVTDMP")}, want: report.ZOSDump{Type: report.SVCDump}},
		{name: "SYSMDUMP", header: fields{PRD64DUMPT: {3}}, want: report.ZOSDump{Type: report.SYSMDUMP}},
		{name: "transaction", header: fields{PRD64DUMPT: {3}, PRDMODNM: text("IEAVTDMP")}, want: report.ZOSDump{Type: report.TransactionDump}},
		{name: "SLIP", header: fields{PRD64DUMPT: {4}}, want: report.ZOSDump{Type: report.SLIPDump}},
		{name: "an unknown type", header: fields{PRD64DUMPT: {9}}},
		{name: "padded text", header: fields{PRDTITLE: text("NIGHT RUN   "), PRDSNAME: padded("SY1")}, want: report.ZOSDump{Title: "NIGHT RUN", System: "SY1"}},
		{name: "a title that is not text", header: fields{PRDTITLE: {0xc1, 0x01, 0xc2}}},
		{name: "a release", header: fields{PRDPRODV: text("01"), PRDPRODR: text("13")}, want: report.ZOSDump{Release: "1.13"}},
		{name: "a release that is no number", header: fields{PRDPRODV: text("02"), PRDPRODR: text("XX")}},
		// The Principles of Operation gives this value of the clock for the start of 2000.
		{name: "a time", header: fields{PRDTODVL: double(0xb361183f48000000)}, want: report.ZOSDump{Occasion: report.Occasion{Time: "2000-01-01T00:00:00"}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			space := read(t, 0, slices.Concat(headerRecord(test.header), onePage()))
			test.want.ASID = payroll
			expect(t, "the description", space.Description, test.want)
			expect(t, "the warnings", space.Warnings, nil)
		})
	}
}

func TestWhichHeaderServes(t *testing.T) {
	first := headerRecord(fields{PRD64DUMPT: {2}, PRDTITLE: text("FIRST")})
	second := headerRecord(fields{PRD64DUMPT: {2}, PRDTITLE: text("SECOND")})
	for _, test := range []struct {
		name      string
		parts     [][]byte
		wantTitle string
	}{
		{name: "none", parts: [][]byte{onePage()}},
		{name: "after a page", parts: [][]byte{slices.Concat(onePage(), first)}, wantTitle: "FIRST"},
		{name: "two in one file", parts: [][]byte{slices.Concat(first, second, onePage())}, wantTitle: "FIRST"},
		{name: "one in each part", parts: [][]byte{first, slices.Concat(second, onePage())}, wantTitle: "FIRST"},
		{name: "only in the second part", parts: [][]byte{onePage(), second}, wantTitle: "SECOND"},
		{name: "cut short", parts: [][]byte{slices.Concat(onePage(), first[:0x100])}, wantTitle: "FIRST"},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect(t, "the title", read(t, 0, test.parts...).Description.Title, test.wantTitle)
		})
	}
}

func TestPartsMustBeOfOneDump(t *testing.T) {
	first := slices.Concat(headerRecord(fields{PRD64DUMPT: {3}, PRDSNAME: text("SY1"), PRDHASID: half(payroll)}), onePage())
	for _, test := range []struct {
		name    string
		second  fields
		refused bool
	}{
		{name: "the same system and job", second: fields{PRDSNAME: text("SY1"), PRDHASID: half(payroll)}},
		{name: "neither is stated", second: fields{}},
		{name: "another system", second: fields{PRDSNAME: text("SY2"), PRDHASID: half(payroll)}, refused: true},
		{name: "another job", second: fields{PRDSNAME: text("SY1"), PRDHASID: half(billing)}, refused: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := tryRead(t, 0, first, headerRecord(test.second))
			if test.refused {
				expectFailure(t, err, report.Usage, "is not of the same dump as part2")
			} else {
				expect(t, "the error", err, nil)
			}
		})
	}
}

func TestAPartialDumpGivesItsReason(t *testing.T) {
	space := read(t, 0, slices.Concat(headerRecord(fields{PRDSDRSN + 15: {0x42}}), onePage()))
	expectWarning(t, space, report.PartialDump, "SDRSN 00000000000000000000000000000042)")
}

func TestTheCVTNamesTheSystemIfTheHeaderDoesNot(t *testing.T) {
	d := newDump()
	d.put(masterASID, cvtAt, fields{CVTSNAME: padded("CVTSYS")})
	expect(t, "the system", read(t, 0, d.bytes()).Description.System, "CVTSYS")
	d.header[PRDSNAME] = padded("HEADSYS")
	expect(t, "the system", read(t, 0, d.bytes()).Description.System, "HEADSYS")
}
