package zosdump_test

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"testing"

	"corestack/internal/core"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

func cutOf(t *testing.T, space *core.AddressSpace) []byte {
	t.Helper()
	data, err := io.ReadAll(space.Cut())
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestACutHasTheHeaderAndThePagesThatWereRead(t *testing.T) {
	header := headerRecord(fields{PRD64DUMPT: {2}, PRDTITLE: text("NIGHT RUN")})
	own := record{asid: payroll, address: 0x20000000, content: "own"}
	common := record{asid: masterASID, address: 0x1000000, content: "common"}
	shared := record{kind: "SC", name: "IARHVSHR", address: 0x200_00000000, content: "shared"}
	first := slices.Concat(header, file(shared, record{asid: billing, address: own.address}, own))
	second := slices.Concat(header, file(
		record{asid: payroll, address: own.address, content: "a later copy"},
		record{asid: payroll, address: 0x20001000, content: "not read"},
		record{asid: masterASID, address: 0x1001000, content: "not read"},
		record{kind: "DS", name: "WORK", address: own.address},
		common,
	))
	for form, parts := range map[string][][]byte{
		"one file":         {slices.Concat(first, second)},
		"two parts":        {first, second},
		"with descriptors": {described(first), described(second)},
	} {
		space := read(t, payroll, parts...)
		for _, r := range []record{common, own, shared} {
			expect(t, form, contentAt(space, r.address), r.content)
		}
		want := slices.Concat(header, file(shared, own, common))
		if got := cutOf(t, space); !bytes.Equal(got, want) {
			t.Errorf("%s: the cut has %d bytes that are not the %d expected", form, len(got), len(want))
		}
	}
}

func TestACutHasNothingThatWasReadForAnotherJob(t *testing.T) {
	d := newDump()
	d.addGDA()
	d.addJob(masterASID, "MASTER", firstTCB, secondTCB)
	d.addJob(payroll, "PAYROLL", firstTCB)
	d.addJob(billing, "BILL$@#", firstTCB)
	d.put(masterASID, secondTCB, fields{0xf00: []byte(secret)})
	d.put(masterASID, ascbOf(billing), fields{0xf00: []byte(secret)})
	d.put(billing, firstTCB, fields{0xf00: []byte(secret)})

	space := read(t, payroll, d.bytes())
	expect(t, "the page that only the master scheduler has", contentAt(space, secondTCB), notDumped)
	cut := cutOf(t, space)
	expect(t, "the number of pages with the secret", bytes.Count(cut, []byte(secret)), 0)

	again := read(t, 0, cut)
	expect(t, "the job", again.Description.AddressSpace, report.AddressSpace{ASID: payroll, Job: "PAYROLL"})
	expect(t, "its TCBs", tcbsOf(again), []uint64{firstTCB})
	expect(t, "the others", again.Description.OtherSpaces, []report.AddressSpace{{ASID: masterASID, Job: "MASTER"}, {ASID: billing, Job: "BILL$@#"}})
	expect(t, "the warnings", again.Warnings, nil)

	_, err := tryRead(t, billing, cut)
	expectFailure(t, err, report.Usage, "has no storage of 0x30")
}

// Stored bundles have this layout: entries of an ASID and a name, in component records named CORESTCK.
func TestACutListsMoreJobsThanOneRecordHolds(t *testing.T) {
	const count, perRecord = 500, 409
	var want []report.AddressSpace
	var entries []byte
	for i := range uint64(count) {
		job := "JOB" + strconv.FormatUint(10000+i, 10)
		want = append(want, report.AddressSpace{ASID: report.Address(0x100 + i), Job: job})
		entries = slices.Concat(entries, half(0x100+i), text(job))
	}
	var lists []byte
	for group := range slices.Chunk(entries, perRecord*10) {
		lists = append(lists, file(record{kind: "SC", name: "CORESTCK", content: string(group)})...)
	}
	stored := slices.Concat(onePage(), lists)
	space := read(t, 0, stored)
	expect(t, "the others", space.Description.OtherSpaces, want)
	expect(t, "that a cut lists them in the same way", bytes.HasSuffix(cutOf(t, space), lists), true)
}

func TestACutOfARedactedDumpSaysSoAndNoMore(t *testing.T) {
	space := read(t, 0, slices.Concat(onePage(), file(record{kind: "SC", name: "BLSREDCT", content: secret})))
	expectWarning(t, space, report.RedactedDump, "was redacted")
	cut := cutOf(t, space)
	expect(t, "that the cut has the list of what was redacted", bytes.Contains(cut, []byte(secret)), false)
	expectWarning(t, read(t, 0, cut), report.RedactedDump, "was redacted")
}

func TestACutOfATruncatedDumpIsTruncated(t *testing.T) {
	const address, left = 0x20000000, 100
	for _, test := range []struct {
		name     string
		asid     uint64
		isRead   bool
		followed bool // by another part
		wantKept bool
	}{
		{name: "in a page that was read", asid: payroll, isRead: true, wantKept: true},
		{name: "in a page that was not", asid: payroll},
		{name: "in another job's page", asid: billing, isRead: true},
		{name: "in a part that is not the last", asid: payroll, isRead: true, followed: true, wantKept: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			last := record{asid: test.asid, address: address, content: "last"}
			parts := [][]byte{slices.Concat(onePage(), last.bytes()[:left])}
			if test.followed {
				parts = append(parts, onePage())
			}
			space := read(t, payroll, parts...)
			if test.isRead {
				contentAt(space, address)
			}
			cut := cutOf(t, space)
			expect(t, "the size of the cut", len(cut), fixture.RecordSize+left)
			expect(t, "that it has the last page", bytes.Contains(cut, []byte(last.content)), test.wantKept)

			again := read(t, payroll, cut)
			expect(t, "that the page can be read", contentAt(again, address) == last.content, test.wantKept)
			expectWarning(t, again, report.TruncatedDump, "ends 100 bytes into a record")
		})
	}
}
