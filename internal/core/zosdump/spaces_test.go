package zosdump_test

import (
	"testing"

	"corestack/internal/report"
)

func TestChoiceOfAddressSpace(t *testing.T) {
	for _, test := range []struct {
		name string
		// The dump has storage of the master scheduler, of payroll and of billing.
		withTasks []uint64
		failed    []uint64
		header    fields
		asked     uint16
		want      report.Address
	}{
		{name: "a failure outweighs the header", withTasks: []uint64{payroll, billing}, failed: []uint64{billing}, header: fields{PRDHASID: half(payroll)}, want: billing},
		{name: "a failure in the master scheduler", withTasks: []uint64{masterASID, payroll}, failed: []uint64{masterASID}, header: fields{PRDHASID: half(payroll)}, want: masterASID},
		{name: "tasks outweigh the header", withTasks: []uint64{billing}, header: fields{PRDHASID: half(payroll)}, want: billing},
		{name: "a console dump", withTasks: []uint64{masterASID, billing}, header: fields{PRDHASID: half(masterASID)}, want: billing},
		{name: "the primary space", withTasks: []uint64{payroll, billing}, header: fields{PRDPASID: half(billing)}, want: billing},
		{name: "the SDWA's space", withTasks: []uint64{payroll, billing}, header: fields{headerSDWAASID: half(billing)}, want: billing},
		{name: "home before primary", withTasks: []uint64{payroll, billing}, header: fields{PRDPASID: half(payroll), PRDHASID: half(billing)}, want: billing},
		{name: "the header decides between failures", withTasks: []uint64{payroll, billing}, failed: []uint64{payroll, billing}, header: fields{PRDHASID: half(billing)}, want: billing},
		{name: "a stand-alone dump names none", withTasks: []uint64{payroll, billing}, header: fields{PRD64DUMPT: {1}, PRDHASID: half(billing)}, want: payroll},
		{name: "the lowest of equals", withTasks: []uint64{billing, payroll}, want: payroll},
		{name: "the one asked for", withTasks: []uint64{payroll}, failed: []uint64{payroll}, asked: billing, want: billing},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := newDump()
			d.header = test.header
			d.addGDA()
			d.addJob(payroll, "PAYROLL")
			d.addJob(billing, "BILLING")
			for _, asid := range test.withTasks {
				d.addJob(asid, "JOB", firstTCB)
			}
			for _, asid := range test.failed {
				d.put(asid, firstTCB, fields{TCBCMP: word(abendS0C4), TCBENDNG: {0x04}})
			}
			expect(t, "the ASID", read(t, test.asked, d.bytes()).Description.ASID, test.want)
		})
	}
}

func TestOtherSpacesAreThoseWithTasks(t *testing.T) {
	d := newDump()
	d.addJob(0x50, "LAST", firstTCB)
	d.addJob(0x40, "IDLE")
	d.addJob(billing, "BILLING", firstTCB)
	d.addJob(payroll, "PAYROLL", firstTCB)
	want := []report.AddressSpace{{ASID: payroll, Job: "PAYROLL"}, {ASID: 0x50, Job: "LAST"}}
	expect(t, "the other spaces", read(t, billing, d.bytes()).Description.OtherSpaces, want)
}

func TestNoAddressSpaceToChoose(t *testing.T) {
	d := newDump()
	d.addJob(payroll, "PAYROLL")
	_, err := tryRead(t, billing, d.bytes())
	expectFailure(t, err, report.Usage, "has no address space 0x30; it has 0x1, 0x20 PAYROLL")

	_, err = tryRead(t, 0, file(record{kind: "H "}, record{kind: "SC", name: "IARHVSHR"}))
	expectFailure(t, err, report.Damaged, "holds no storage")
}

func TestJobName(t *testing.T) {
	const nameAt = 0xfe0000
	for _, test := range []struct {
		name            string
		psa, asvt, ascb fields
		want            string
	}{
		{name: "a batch job, in its initiator", ascb: fields{ASCBJBNS: word(nameAt)}, want: "PAYROLL"},
		{name: "a started task", ascb: fields{ASCBJBNI: word(0), ASCBJBNS: word(nameAt)}, want: "STARTED"},
		{name: "no ASVT", asvt: fields{ASVTASVT: text("XXXX")}},
		{name: "no ASVT, but the job was running", asvt: fields{ASVTASVT: text("XXXX")}, psa: fields{PSAAOLD: word(ascbOf(payroll))}, want: "PAYROLL"},
		{name: "the ASCB is another space's", ascb: fields{ASCBASID: half(billing)}},
		{name: "the ASCB has no eyecatcher", ascb: fields{ASCBASCB: text("XXXX")}},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := newDump()
			d.addJob(payroll, "PAYROLL")
			d.put(masterASID, nameAt, fields{0: padded("STARTED")})
			d.put(masterASID, 0, test.psa)
			d.put(masterASID, asvtAt, test.asvt)
			d.put(masterASID, ascbOf(payroll), test.ascb)
			expect(t, "the job", read(t, payroll, d.bytes()).Description.Job, test.want)
		})
	}
}
