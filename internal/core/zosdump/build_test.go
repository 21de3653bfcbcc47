package zosdump_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"corestack/internal/core"
	"corestack/internal/core/unpack"
	"corestack/internal/core/zosdump"
	"corestack/internal/ebcdic"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// The offsets are those of IBM's mappings. They are stated here again, so that a slip in the reader's own fails a test.
const (
	PRD64DUMPT = 0x024
	PRDMODNM   = 0x040
	PRDTODVL   = 0x048
	PRDTITLE   = 0x058
	PRDSNAME   = 0x0cc
	PRDSDRSN   = 0x0e0
	PRDPRODV   = 0x104
	PRDPRODR   = 0x106
	PRDPASID   = 0x1f4
	PRDHASID   = 0x1f8
	// These two have no confirmed name.
	headerSDWAASID = 0x1fa
	headerSDWA     = 0x1fc

	FLCCVT  = 0x010
	PSATOLD = 0x21c
	PSAAOLD = 0x224

	CVTQLPAQ = 0x0bc
	CVTSNAME = 0x154
	CVTASVT  = 0x22c
	CVTGDA   = 0x230

	GDAID    = 0x00
	GDAPVTSZ = 0xa4
	GDAEPVT  = 0xa8
	GDAEPVTS = 0xac

	ASVTASVT = 0x200
	ASVTENTY = 0x210

	ASCBASCB = 0x00
	ASCBASID = 0x24
	ASCBASXB = 0x6c
	ASCBJBNI = 0xac
	ASCBJBNS = 0xb0

	ASXBASXB = 0x00
	ASXBFTCB = 0x04
	ASXBLTCB = 0x08

	TCBRBP   = 0x000
	TCBCMP   = 0x010
	TCBLLS   = 0x024
	TCBJPQ   = 0x02c
	TCBGRS   = 0x030
	TCBTCB   = 0x074
	TCBJSTCB = 0x07c
	TCBRTWA  = 0x0e0
	TCBTCBID = 0x100
	TCBARC   = 0x130
	TCBSTCB  = 0x138
	TCBCELAP = 0x144

	STCBLSDP = 0x074
	STCBESTK = 0x080
	STCBOTCB = 0x0d8
	STCBG64H = 0x1a0
	STCBLAA  = 0x204

	RBXSB    = -0x20
	RBINLNTH = -0x03
	RBINTCOD = -0x02
	RBSTAB1  = 0x0a
	RBOPSW   = 0x10
	RBLINK   = 0x1c
	RBGRSAVE = 0x20
	XSBG64H  = 0x80
)

// Where the hand-built dumps have their blocks.
const (
	pageSize = 4096

	cvtAt   = 0xfd0000
	asvtAt  = 0xfd1000
	gdaAt   = 0xfd2000
	ascbsAt = 0xf00000
	asxbAt  = 0x8fd000

	// Each task has a page, with its RB and its STCB at these distances from its TCB.
	firstTCB  = 0x8e0000
	secondTCB = 0x8e1000
	thirdTCB  = 0x8e2000
	toRB      = 0x400
	toSTCB    = 0x800

	payroll = 0x20
	billing = 0x30
)

// Completion words, and the bit of one that says that there is a reason code.
const (
	abendS0C4 = 0x0c4000
	abendU100 = 100
	hasReason = 0x04000000
)

// fields gives the bytes at each offset of a block.
type fields map[int][]byte

func half(value uint64) []byte   { return binary.BigEndian.AppendUint16(nil, uint16(value)) }
func word(value uint64) []byte   { return binary.BigEndian.AppendUint32(nil, uint32(value)) }
func double(value uint64) []byte { return binary.BigEndian.AppendUint64(nil, value) }
func text(letters string) []byte { return []byte(ebcdic.Eyecatcher(letters)) }

// padded returns a name of eight characters.
func padded(name string) []byte { return text(name + strings.Repeat(" ", 8-len(name))) }

// The masks of a PSW in each addressing mode.
const (
	mask24 = 0x078d0000_00000000
	mask31 = 0x078d0000_80000000
	mask64 = 0x078d0001_80000000
)

func shortPSW(mask, address uint64) []byte { return double(mask | address) }
func longPSW(mask, address uint64) []byte  { return append(double(mask), double(address)...) }

// registers returns sixteen values that count up from first.
func registers(encode func(uint64) []byte, first uint64) (data []byte) {
	for reg := range uint64(16) {
		data = append(data, encode(first+reg)...)
	}
	return data
}

func fill(block []byte, values fields) []byte {
	for offset, value := range values {
		copy(block[offset:], value)
	}
	return block
}

// record describes one record of a dump.
type record struct {
	// eyecatcher is "DR2 " and kind is "CV", unless they are set.
	eyecatcher, kind string
	// A record is filed under an ASID or under a name.
	asid    uint64
	name    string
	address uint64
	content string
}

func (r record) bytes() []byte {
	const eyecatcherAt, typeAt, ownerAt, addressAt, pageAt = 0x00, 0x04, 0x0c, 0x14, 0x40
	values := fields{
		eyecatcherAt: text("DR2 "),
		typeAt:       text("CV"),
		ownerAt:      word(r.asid),
		addressAt:    double(r.address),
		pageAt:       []byte(r.content),
	}
	if r.eyecatcher != "" {
		values[eyecatcherAt] = text(r.eyecatcher)
	}
	if r.eyecatcher == "DR1 " {
		values[addressAt] = word(r.address)
	}
	if r.kind != "" {
		values[typeAt] = text(r.kind)
	}
	if r.name != "" {
		values[ownerAt] = padded(r.name)
	}
	return fill(make([]byte, fixture.RecordSize), values)
}

func file(records ...record) (data []byte) {
	for _, r := range records {
		data = append(data, r.bytes()...)
	}
	return data
}

func headerRecord(values fields) []byte { return fill(record{kind: "H "}.bytes(), values) }

// dump is assembled block by block. It has the pages that something has been put into.
type dump struct {
	header  fields
	records [][]byte
}

// newDump returns an SVC dump that has the PSA, the CVT and an empty ASVT.
func newDump() *dump {
	d := &dump{header: fields{PRD64DUMPT: {2}}}
	d.put(masterASID, 0, fields{FLCCVT: word(cvtAt)})
	d.put(masterASID, cvtAt, fields{CVTASVT: word(asvtAt)})
	d.put(masterASID, asvtAt, fields{ASVTASVT: text("ASVT")})
	return d
}

func (d *dump) page(asid, address uint64) []byte {
	start := address &^ (pageSize - 1)
	for _, r := range d.records {
		if uint64(fixture.ASIDOf(r)) == asid && fixture.PageOf(r) == start {
			return fixture.ContentOf(r)
		}
	}
	r := record{asid: asid, address: start}.bytes()
	d.records = append(d.records, r)
	return fixture.ContentOf(r)
}

// put writes fields of the block at an address. None of them may cross into another page.
func (d *dump) put(asid, block uint64, values fields) {
	for offset, value := range values {
		address := block + uint64(offset)
		copy(d.page(asid, address)[address%pageSize:], value)
	}
}

func ascbOf(asid uint64) uint64 { return ascbsAt + asid*pageSize }

// addJob adds an address space with a chain of tasks. Each has one RB, with no PSW in it yet.
func (d *dump) addJob(asid uint64, name string, tcbs ...uint64) {
	const toName = 0x200
	ascb := ascbOf(asid)
	d.put(masterASID, asvtAt+4*(asid-1), fields{ASVTENTY: word(ascb)})
	d.put(masterASID, ascb, fields{
		ASCBASCB: text("ASCB"), ASCBASID: half(asid), ASCBASXB: word(asxbAt), ASCBJBNI: word(ascb + toName), toName: padded(name),
	})
	d.put(asid, asxbAt, fields{ASXBASXB: text("ASXB")})
	link := uint64(asxbAt + ASXBFTCB)
	for _, tcb := range tcbs {
		d.put(asid, link, fields{0: word(tcb)})
		d.put(asid, asxbAt, fields{ASXBLTCB: word(tcb)})
		d.put(asid, tcb, fields{TCBTCBID: text("TCB "), TCBRBP: word(tcb + toRB), TCBSTCB: word(tcb + toSTCB), TCBJSTCB: word(tcbs[0])})
		d.put(asid, tcb+toRB, fields{RBLINK: word(tcb)})
		link = tcb + TCBTCB
	}
}

// addGDA says that the private areas end at 9 MiB and start again at 512 MiB.
func (d *dump) addGDA() {
	d.put(masterASID, cvtAt, fields{CVTGDA: word(gdaAt)})
	d.put(masterASID, gdaAt, fields{GDAID: text("GDA "), GDAPVTSZ: word(0x900000), GDAEPVT: word(0x20000000), GDAEPVTS: word(0x60000000)})
}

// addEnvironment64 gives a task a 64-bit Language Environment, and returns the address of its CAA.
func (d *dump) addEnvironment64(tcb, savedSP uint64) uint64 {
	const (
		laa, lca, caa          = 0x7f600000, 0x50_00000000, 0x50_00001100
		laaLCA                 = 0x58
		lcaCAA, lcaSavedSP     = 0x08, 0x20
		caaEyecatcher, caaSelf = -0x18, 0x3a0
	)
	d.put(payroll, tcb+toSTCB, fields{STCBLAA: word(laa)})
	d.put(payroll, laa, fields{laaLCA: double(lca)})
	d.put(payroll, lca, fields{lcaCAA: double(caa), lcaSavedSP: double(savedSP)})
	d.put(payroll, caa, fields{caaEyecatcher: text("CEECAA"), caaSelf: double(caa)})
	return caa
}

func (d *dump) bytes() []byte { return append(headerRecord(d.header), bytes.Join(d.records, nil)...) }

// tryRead reads files as the parts of one dump, named part1 and so on.
func tryRead(t *testing.T, asid uint16, files ...[]byte) (*core.AddressSpace, error) {
	t.Helper()
	var parts []zosdump.Part
	for i, data := range files {
		name := "part" + strconv.Itoa(i+1)
		opened, err := os.Open(fixture.Write(t, data, t.TempDir(), name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { opened.Close() })
		parts = append(parts, zosdump.Part{Path: name, File: &unpack.File{File: opened, Size: uint64(len(data))}})
	}
	return zosdump.Read(parts, zosdump.Options{ASID: asid, Text: ebcdic.Default.Table(), NotesReads: true})
}

func read(t *testing.T, asid uint16, files ...[]byte) *core.AddressSpace {
	t.Helper()
	space, err := tryRead(t, asid, files...)
	if err != nil {
		t.Fatal(err)
	}
	return space
}

// contentAt returns the text at an address, or else why it cannot be read.
func contentAt(space *core.AddressSpace, address uint64) string {
	data := make([]byte, 16)
	if err := space.Storage.Read(data, address); err != nil {
		return err.Error()
	}
	return string(bytes.TrimRight(data, "\x00"))
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// expectWarning requires one warning that has this text, or none if the text is empty.
func expectWarning(t *testing.T, space *core.AddressSpace, code report.WarningCode, want string) {
	t.Helper()
	got := space.Warnings
	if want == "" {
		expect(t, "the warnings", got, nil)
		return
	}
	if len(got) != 1 || got[0].Code != code || !strings.Contains(got[0].Message, want) {
		t.Errorf("the warnings are %v, want one %s with %q", got, code, want)
	}
}

func expectFailure(t *testing.T, err error, code report.FailureCode, want string) {
	t.Helper()
	var failure *report.Failure
	if !errors.As(err, &failure) || failure.Code != code || !strings.Contains(failure.Message, want) {
		t.Errorf("the error is %v, want %s with %q", err, code, want)
	}
}
