package zosdump_test

import (
	"maps"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

const (
	TCBENDNG = 0x0ef // the byte that has this bit

	RTM2EREG = 0x03c
	RTM2APSW = 0x07c
	RTM2ILC1 = 0x085
	RTM2INC1 = 0x086
	RTM2G64H = 0x5c8

	SDWAABCC  = 0x004
	SDWAGRSV  = 0x018
	SDWAEC1   = 0x068
	SDWAILC1  = 0x071
	SDWAINC1  = 0x072
	SDWATRAN  = 0x074
	SDWAERRD  = 0x0eb
	SDWAXFLG  = 0x199
	SDWAXPAD  = 0x170
	SDWAID    = 0x293
	SDWASRVP  = 0x004
	SDWAXEME  = 0x018
	SDWACRC   = 0x02c
	SDWAG64   = 0x000
	SDWATRNE  = 0x148
	SDWAPSW16 = 0x158

	rtm2waAt   = 0x7f100000
	sdwaAt     = 0x7f101000
	sdwaptrsAt = 0x7f101400
	sdwarc1At  = 0x7f101500
	sdwarc4At  = 0x7f101800

	pageFault = 0x11
)

// addSDWA adds the header's SDWA, of a 31-bit program whose registers count up from 0x700.
func (d *dump) addSDWA(changes blocks) {
	d.header[headerSDWAASID] = half(payroll)
	d.header[headerSDWA] = word(sdwaAt)
	d.put(payroll, sdwaAt, fields{
		SDWAID: text("SDWA "), SDWAABCC: word(hasReason | abendS0C4), SDWAGRSV: registers(word, 0x700),
		SDWAEC1: shortPSW(mask31, 0x7000), SDWAILC1: {4}, SDWAINC1: half(pageFault), SDWATRAN: word(0x12345678),
	})
	for address, values := range changes {
		d.put(payroll, address, values)
	}
}

func TestAbendAndStateInTheRTM2WA(t *testing.T) {
	d := jobWith(blocks{
		firstTCB: {TCBCMP: word(hasReason | abendS0C4), TCBARC: word(pageFault), TCBRTWA: word(rtm2waAt)},
		rtm2waAt: {
			RTM2EREG: registers(word, 0x100), RTM2G64H: registers(word, 0x200),
			RTM2APSW: shortPSW(mask64, 0x1000), RTM2ILC1: {6}, RTM2INC1: half(pageFault),
		},
	}, firstTCB)
	task := read(t, payroll, d.bytes()).Tasks[0]
	expect(t, "the abend", task.Abend, mvs.Abend{System: 0x0c4, Reason: pageFault, HasReason: true})
	expect(t, "the state", task.Failure, &core.TaskState{
		Source: report.FromRTM2WA,
		State:  mvs.State{PSW: at64(0x1000), Regs: joined(0x200, 0x100), Interruption: mvs.Interruption{Length: 6, Code: pageFault}},
	})
}

func TestTheTaskThatFailedComesFirst(t *testing.T) {
	abended := fields{TCBCMP: word(abendU100), TCBENDNG: {0x04}}
	withState := fields{TCBRTWA: word(rtm2waAt)}
	for _, test := range []struct {
		name          string
		second, third fields
		running       uint64
		want          []uint64
	}{
		{name: "none failed", running: thirdTCB, want: []uint64{firstTCB, secondTCB, thirdTCB}},
		{name: "one has a return code", third: fields{TCBCMP: word(8)}, want: []uint64{firstTCB, secondTCB, thirdTCB}},
		{name: "one has an abend", third: abended, want: []uint64{thirdTCB, firstTCB, secondTCB}},
		{name: "a state at the error outweighs an abend", second: abended, third: withState, want: []uint64{thirdTCB, firstTCB, secondTCB}},
		{name: "the running one outweighs that", second: withState, third: abended, running: thirdTCB, want: []uint64{thirdTCB, firstTCB, secondTCB}},
		{name: "the first of equals", second: abended, third: abended, want: []uint64{secondTCB, firstTCB, thirdTCB}},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := jobWith(blocks{secondTCB: test.second, thirdTCB: test.third, rtm2waAt: {RTM2APSW: shortPSW(mask31, 0x1000)}}, firstTCB, secondTCB, thirdTCB)
			d.put(masterASID, 0, fields{PSATOLD: word(test.running)})
			expect(t, "the TCBs", tcbsOf(read(t, payroll, d.bytes())), test.want)
		})
	}
}

func TestStateInTheSDWA(t *testing.T) {
	fault := mvs.Interruption{Length: 4, Code: pageFault}
	for _, test := range []struct {
		name      string
		changes   blocks
		want      mvs.State
		wantAbend mvs.Abend
	}{
		{
			name:      "with no extension",
			want:      mvs.State{PSW: at31(0x7000), Regs: counting(0x700), Interruption: fault, FaultPage: 0x12345000, HasFaultPage: true, FaultPageMayBeStale: true},
			wantAbend: mvs.Abend{System: 0x0c4},
		},
		{
			name: "with both extensions",
			changes: blocks{
				sdwaAt:     {SDWAXPAD: word(sdwaptrsAt)},
				sdwaptrsAt: {SDWASRVP: word(sdwarc1At), SDWAXEME: word(sdwarc4At)},
				sdwarc1At:  {SDWACRC: word(0x3b), SDWAXFLG: {0x40}},
				sdwarc4At:  {SDWAG64: registers(double, 1<<40), SDWAPSW16: longPSW(mask64, 0x50_00007000), SDWATRNE: double(0x60_12345678)},
			},
			want:      mvs.State{PSW: at64(0x50_00007000), Regs: counting(1 << 40), Interruption: fault, FaultPage: 0x60_12345000, HasFaultPage: true},
			wantAbend: mvs.Abend{System: 0x0c4, Reason: 0x3b, HasReason: true},
		},
		{
			name: "of a 64-bit program, with extensions that are not dumped",
			changes: blocks{
				sdwaAt:     {SDWAXPAD: word(sdwaptrsAt), SDWAEC1: shortPSW(mask64, 0x7000)},
				sdwaptrsAt: {SDWASRVP: word(0x7e000000), SDWAXEME: word(0x7e000000)},
			},
			want:      mvs.State{PSW: at64(0x7000), Regs: arch.Regs{Unreadable: 0xffff}, Interruption: fault},
			wantAbend: mvs.Abend{System: 0x0c4},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := jobWith(nil)
			d.addSDWA(test.changes)
			want := &core.Task{Abend: test.wantAbend, Failure: &core.TaskState{Source: report.FromSDWA, State: test.want}}
			expect(t, "the tasks", read(t, payroll, d.bytes()).Tasks, []*core.Task{want})
		})
	}
}

func TestWhichTaskTheSDWABelongsTo(t *testing.T) {
	failedWith := func(mask, r0 uint64) blocks {
		return blocks{secondTCB: {TCBRTWA: word(rtm2waAt)}, rtm2waAt: {RTM2APSW: shortPSW(mask, 0x7000), RTM2EREG: registers(word, r0)}}
	}
	for _, test := range []struct {
		name          string
		changes, sdwa blocks
		psa, header   fields
		wantFirst     uint64
		wantSource    report.RegisterSource // empty for no state at an error
	}{
		{name: "one that failed with its registers", changes: failedWith(mask31, 0x700), wantFirst: secondTCB, wantSource: report.FromSDWA},
		{name: "none, if one failed with others", changes: failedWith(mask31, 0x900), wantFirst: secondTCB, wantSource: report.FromRTM2WA},
		{name: "none, if one failed in another mode", changes: failedWith(mask24, 0x700), wantFirst: secondTCB, wantSource: report.FromRTM2WA},
		{
			name: "the RTM2WA stays if the SDWA lacks high halves", changes: failedWith(mask64, 0x700), sdwa: blocks{sdwaAt: {SDWAEC1: shortPSW(mask64, 0x7000)}},
			wantFirst: secondTCB, wantSource: report.FromRTM2WA,
		},
		{
			name:      "one that stopped with its registers",
			changes:   blocks{secondTCB: {TCBGRS: registers(word, 0x700)}, secondTCB + toRB: {RBOPSW: shortPSW(mask31, 0x7000)}},
			wantFirst: secondTCB, wantSource: report.FromSDWA,
		},
		{name: "the running one", psa: fields{PSATOLD: word(secondTCB), PSAAOLD: word(ascbOf(payroll))}, wantFirst: secondTCB, wantSource: report.FromSDWA},
		{name: "a task of its own, if another job was running", psa: fields{PSATOLD: word(secondTCB), PSAAOLD: word(ascbOf(billing))}, wantFirst: 0, wantSource: report.FromSDWA},
		{name: "it lies in the home space by default", header: fields{headerSDWAASID: half(0), PRDHASID: half(payroll)}, wantFirst: 0, wantSource: report.FromSDWA},
		{name: "it lies in another space", header: fields{headerSDWAASID: half(billing), PRDHASID: half(payroll)}, wantFirst: firstTCB},
		{name: "an invalid state is not taken", sdwa: blocks{sdwaAt: {SDWAERRD: {0x04}}}, wantFirst: 0},
		{
			name: "its abend still goes to the running task", sdwa: blocks{sdwaAt: {SDWAERRD: {0x04}}},
			psa: fields{PSATOLD: word(secondTCB), PSAAOLD: word(ascbOf(payroll))}, wantFirst: secondTCB,
		},
		{name: "it has no eyecatcher", sdwa: blocks{sdwaAt: {SDWAID: text("XXXX")}}, wantFirst: firstTCB},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := jobWith(test.changes, firstTCB, secondTCB)
			d.addSDWA(test.sdwa)
			d.put(masterASID, 0, test.psa)
			maps.Copy(d.header, test.header)

			first := read(t, payroll, d.bytes()).Tasks[0]
			expect(t, "the first TCB", first.TCB, test.wantFirst)
			var source report.RegisterSource
			if first.Failure != nil {
				source = first.Failure.Source
			}
			expect(t, "the source of its state", source, test.wantSource)
		})
	}
}
