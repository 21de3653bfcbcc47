package zosdump_test

import (
	"bytes"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"corestack/internal/core"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zosdump"
	"corestack/internal/memory"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

var notDumped = memory.ErrNotDumped.Error()

// described puts a record descriptor word before each record.
func described(data []byte) (withDescriptors []byte) {
	for r := range slices.Chunk(data, fixture.RecordSize) {
		withDescriptors = append(withDescriptors, fixture.Described(r)...)
	}
	return withDescriptors
}

func TestIsDump(t *testing.T) {
	damaged := record{eyecatcher: "XXXX"}
	for _, test := range []struct {
		name string
		head []byte
		want bool
	}{
		{name: "DR2", head: file(record{}), want: true},
		{name: "DR1", head: file(record{eyecatcher: "DR1 "}), want: true},
		{name: "with descriptors", head: described(file(record{})), want: true},
		{name: "the first record is damaged", head: file(damaged, record{}), want: true},
		{name: "the first is damaged, with descriptors", head: described(file(damaged, record{})), want: true},
		{name: "two records are damaged", head: file(damaged, damaged, record{})},
		{name: "in ASCII", head: []byte("DR2 H")},
		{name: "part of an eyecatcher", head: text("DR2")},
		{name: "empty"},
	} {
		expect(t, test.name, zosdump.IsDump(test.head), test.want)
	}
}

// zeroFilled is a file that has zeros after its data.
type zeroFilled []byte

func (z zeroFilled) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	copy(p, z[min(offset, int64(len(z))):])
	return len(p), nil
}

func TestUsefulSize(t *testing.T) {
	records := file(record{}, record{}, record{})
	end := unpack.Size(len(records))
	for _, test := range []struct {
		name       string
		size, want unpack.Size
	}{
		{name: "only records", size: end, want: unpack.Unstated},
		{name: "a little follows them", size: end + unpack.Unquestioned - 1, want: unpack.Unstated},
		{name: "much follows them", size: end + unpack.Unquestioned, want: end},
	} {
		expect(t, test.name, zosdump.UsefulSize(core.NewPagedFile(zeroFilled(records), uint64(test.size)), records), test.want)
	}
}

func TestWhichRecordHoldsAPage(t *testing.T) {
	const address = 0x1000000
	own := record{asid: payroll, address: address, content: "own"}
	later := record{asid: payroll, address: address, content: "later"}
	summary := record{kind: "SV", asid: payroll, address: address, content: "summary"}
	laterSummary := record{kind: "SV", asid: payroll, address: address, content: "later summary"}
	common := record{asid: masterASID, address: address, content: "common"}
	shared := record{kind: "SC", name: "IARHVSHR", address: address, content: "shared"}
	for _, test := range []struct {
		name    string
		records []record
		want    string
	}{
		{name: "the first of two copies", records: []record{own, later}, want: "own"},
		{name: "a summary before virtual storage", records: []record{summary, own}, want: "summary"},
		{name: "a summary after virtual storage", records: []record{own, summary}, want: "summary"},
		{name: "virtual storage after an unknown type", records: []record{{kind: "XY", asid: payroll, address: address}, own}, want: "own"},
		{name: "the first of two summaries", records: []record{summary, laterSummary}, want: "summary"},
		{name: "its own before common storage", records: []record{common, own}, want: "own"},
		{name: "common before shared storage", records: []record{shared, common}, want: "common"},
		{name: "shared storage", records: []record{shared}, want: "shared"},
		{name: "a DR1 record", records: []record{{eyecatcher: "DR1 ", asid: payroll, address: address, content: "31-bit"}}, want: "31-bit"},
		{name: "another job's", records: []record{{asid: billing, address: address}}, want: notDumped},
		{name: "of no ASID", records: []record{{address: address}}, want: notDumped},
		{name: "of an ASID that is too great", records: []record{{asid: 0x10000 + payroll, address: address}}, want: notDumped},
		{name: "not aligned", records: []record{{asid: payroll, address: address + 8}}, want: notDumped},
		{name: "another component's", records: []record{{kind: "SC", name: "IEAVTRCE", address: address}}, want: notDumped},
		{name: "a data space named like shared storage", records: []record{{kind: "DS", name: "IARHWORK", address: address}}, want: notDumped},
		{name: "a summary of such a data space", records: []record{{kind: "SS", name: "IARHWORK", address: address}}, want: notDumped},
	} {
		t.Run(test.name, func(t *testing.T) {
			whole := slices.Concat(onePage(), file(test.records...))
			for form, parts := range map[string][][]byte{
				"in one file":              {whole},
				"with descriptors":         {described(whole)},
				"with a part for each one": slices.Collect(slices.Chunk(whole, fixture.RecordSize)),
			} {
				space := read(t, payroll, parts...)
				expect(t, form, contentAt(space, address), test.want)
				wantPages := []uint64{0x7000, address}
				if test.want == notDumped {
					wantPages = wantPages[:1]
				}
				expect(t, form+", the pages", space.Pages(), wantPages)
			}
		})
	}
}

func TestAJobSeesOnlyTheCommonPagesOfASID1(t *testing.T) {
	for _, test := range []struct {
		name    string
		gda     fields // changes to a sound GDA; nil for no GDA
		common  []uint64
		private []uint64
	}{
		{
			name:    "with a GDA",
			gda:     fields{},
			common:  []uint64{0x1000, 0x900000, 0x1ffff000, 0x1ff_80000000},
			private: []uint64{0x2000, 0x8ff000, 0x20000000, 0x7ffff000, 0x50_00000000},
		},
		{
			name:    "with none",
			common:  []uint64{0x1000, 0x100000, 0x7efff000, 0x1ff_80000000},
			private: []uint64{0x2000, 0xff000, 0x7f000000, 0x50_00000000},
		},
		{name: "its eyecatcher is wrong", gda: fields{GDAID: text("XXXX")}, common: []uint64{0x8ff000, 0x20000000}},
		{name: "its low area passes 16 MiB", gda: fields{GDAPVTSZ: word(0x2000000)}, common: []uint64{0x900000}},
		{name: "its extended area does not end at 2 GiB", gda: fields{GDAEPVT: word(0x2000000)}, common: []uint64{0x2000000}},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := newDump()
			d.addJob(payroll, "PAYROLL")
			if test.gda != nil {
				d.addGDA()
				d.put(masterASID, gdaAt, test.gda)
			}
			for _, address := range slices.Concat(test.common, test.private) {
				d.put(masterASID, address, fields{0: []byte("here")})
			}
			job := read(t, payroll, d.bytes())
			master := read(t, masterASID, d.bytes())
			for _, address := range test.common {
				expect(t, "common page "+strconv.FormatUint(address, 16), contentAt(job, address), "here")
			}
			for _, address := range test.private {
				name := "private page " + strconv.FormatUint(address, 16)
				expect(t, name, contentAt(job, address), notDumped)
				expect(t, name+" is listed", slices.Contains(job.Pages(), address), false)
				expect(t, name+", to the master scheduler", contentAt(master, address), "here")
			}
		})
	}
}

func TestAReadCrossesPages(t *testing.T) {
	d := &dump{}
	d.put(payroll, 0x8000, fields{0: []byte("ond")})
	d.put(payroll, 0x7ffd, fields{0: []byte("sec")})
	space := read(t, payroll, d.bytes())
	expect(t, "into a page that came earlier", contentAt(space, 0x7ffd), "second")
	expect(t, "into a page that is missing", contentAt(space, 0x8ffd), notDumped)
}

func TestAFileThatIsCutShort(t *testing.T) {
	whole := file(record{asid: payroll, address: 0x7000, content: "first"}, record{asid: payroll, address: 0x8000, content: "last"})
	for _, test := range []struct {
		name string
		// left is how much there is of the last record.
		left int
		want string
	}{
		{name: "in the prefix", left: 63, want: notDumped},
		{name: "after the prefix", left: 64, want: memory.ErrTruncated.Error()},
		{name: "in the page", left: 100, want: "last"},
	} {
		t.Run(test.name, func(t *testing.T) {
			space := read(t, 0, whole[:fixture.RecordSize+test.left])
			expect(t, "the first page", contentAt(space, 0x7000), "first")
			expect(t, "the last page", contentAt(space, 0x8000), test.want)
			expect(t, "truncated", space.Truncated, true)
			expectWarning(t, space, report.TruncatedDump, "part1 ends "+strconv.Itoa(test.left)+" bytes into a record")
		})
	}
}

func TestDamagedRecordsArePassedOver(t *testing.T) {
	damaged := record{eyecatcher: "XXXX", asid: payroll, address: 0x7000, content: "damaged"}
	space := read(t, 0, file(damaged, record{asid: payroll, address: 0x7000, content: "sound"}, damaged))
	expect(t, "the page", contentAt(space, 0x7000), "sound")
	expect(t, "truncated", space.Truncated, false)
	expectWarning(t, space, report.DamagedDump, "2 records of part1 have no")
}

// The scan divides a file into sections of at least 4096 records, and maps 1024 at a time.
func TestEveryPageOfALargeDumpIsFound(t *testing.T) {
	const count = 4096 + 1024 + 5
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var records [][]byte
	for i := range uint64(count) {
		records = append(records, record{asid: payroll, address: 0x20000000 + i*pageSize, content: strconv.FormatUint(i, 10)}.bytes())
	}
	records = append(records, record{asid: payroll, address: 0x20000000, content: "a later copy"}.bytes())
	space := read(t, 0, bytes.Join(records, nil))
	expect(t, "the number of pages", len(space.Pages()), count)
	for i := range uint64(count) {
		expect(t, "a page", contentAt(space, 0x20000000+i*pageSize), strconv.FormatUint(i, 10))
	}
}
