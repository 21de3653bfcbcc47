package zosdump_test

import (
	"testing"

	"corestack/internal/arch"
	"corestack/internal/core"
	"corestack/internal/format/le"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// blocks gives the fields to put into the block at each address of the job payroll.
type blocks map[uint64]fields

// jobWith returns a dump of payroll with these tasks, and the blocks put in.
func jobWith(changes blocks, tcbs ...uint64) *dump {
	d := newDump()
	d.addJob(payroll, "PAYROLL", tcbs...)
	for address, values := range changes {
		d.put(payroll, address, values)
	}
	return d
}

func tcbsOf(space *core.AddressSpace) (tcbs []uint64) {
	for _, task := range space.Tasks {
		tcbs = append(tcbs, task.TCB)
	}
	return tcbs
}

// counting returns registers whose values count up from first.
func counting(first uint64) (regs arch.Regs) {
	for reg := range arch.Reg(16) {
		regs.Set(reg, first+uint64(reg))
	}
	return regs
}

// joined returns registers whose halves count up from high and from low.
func joined(high, low uint64) (regs arch.Regs) {
	for reg := range arch.Reg(16) {
		regs.Set(reg, (high+uint64(reg))<<32|(low+uint64(reg)))
	}
	return regs
}

func at31(address uint64) mvs.PSW { return mvs.PSW{Address: address, Mode: mvs.Mode31} }
func at64(address uint64) mvs.PSW { return mvs.PSW{Address: address, Mode: mvs.Mode64} }

func TestChainOfTasks(t *testing.T) {
	// The chain is not in the order of the addresses, as the results of a search are.
	chained := []uint64{thirdTCB, secondTCB, firstTCB}
	const stray = 0x8e3000
	for _, test := range []struct {
		name    string
		changes blocks
		want    []uint64
		warning string
	}{
		{name: "whole", want: chained},
		{name: "whole, beside a stale TCB", changes: blocks{stray: {TCBTCBID: text("TCB "), TCBRBP: word(stray + toRB), toRB + RBLINK: word(stray)}}, want: chained},
		{name: "a loop", changes: blocks{firstTCB: {TCBTCB: word(secondTCB)}}, want: chained, warning: "0 were found by searching"},
		{name: "a pointer to nowhere", changes: blocks{thirdTCB: {TCBTCB: word(0x123458)}}, want: []uint64{thirdTCB, firstTCB, secondTCB}, warning: "2 were found"},
		{name: "an early end", changes: blocks{secondTCB: {TCBTCB: word(0)}}, want: chained, warning: "1 were found"},
		{name: "a wrong pointer to the last", changes: blocks{asxbAt: {ASXBLTCB: word(secondTCB)}}, want: chained},
		{name: "no ASXB", changes: blocks{asxbAt: {ASXBASXB: text("XXXX")}}, want: []uint64{firstTCB, secondTCB, thirdTCB}, warning: "3 were found"},
		{name: "an eyecatcher with no RB is not a task", changes: blocks{secondTCB: {TCBTCB: word(0)}, stray: {TCBTCBID: text("TCB ")}}, want: chained, warning: "1 were found"},
	} {
		t.Run(test.name, func(t *testing.T) {
			space := read(t, payroll, jobWith(test.changes, chained...).bytes())
			expect(t, "the TCBs", tcbsOf(space), test.want)
			expectWarning(t, space, report.DamagedDump, test.warning)
		})
	}
}

func TestAJobWithNoASCBBorrowsTheAddressOfItsASXB(t *testing.T) {
	d := jobWith(nil, secondTCB, firstTCB)
	d.addJob(billing, "BILLING")
	d.put(masterASID, ascbOf(payroll), fields{ASCBASCB: text("XXXX")})
	d.put(masterASID, 0, fields{PSAAOLD: word(ascbOf(billing))})
	space := read(t, payroll, d.bytes())
	expect(t, "the TCBs", tcbsOf(space), []uint64{secondTCB, firstTCB})
	expect(t, "the warnings", space.Warnings, nil)
}

func TestStatesInRequestBlocks(t *testing.T) {
	const (
		program = firstTCB + toRB
		service = firstTCB + toRB + 0x100
		stcb    = firstTCB + toSTCB
		xsb     = 0x7f500000
		svrb    = 0xc0
	)
	wait := mvs.Interruption{Length: 2, Code: 1}
	for _, test := range []struct {
		name    string
		changes blocks
		want    []core.TaskState
	}{
		{
			name: "the newest RB's registers are in the TCB",
			changes: blocks{
				firstTCB: {TCBGRS: registers(word, 0x100)},
				stcb:     {STCBG64H: registers(word, 0x200)},
				program:  {RBOPSW: shortPSW(mask31, 0x20001000), RBINLNTH: {2}, RBINTCOD: half(1), RBGRSAVE: registers(word, 0x900)},
			},
			want: []core.TaskState{{Source: report.FromTCB, State: mvs.State{PSW: at31(0x20001000), Regs: counting(0x100), Interruption: wait}}},
		},
		{
			name: "their high halves are in the STCB",
			changes: blocks{
				firstTCB: {TCBGRS: registers(word, 0x100)},
				stcb:     {STCBG64H: registers(word, 0x200)},
				program:  {RBOPSW: shortPSW(mask64, 0x20001000)},
			},
			want: []core.TaskState{{Source: report.FromTCB, State: mvs.State{PSW: at64(0x20001000), Regs: joined(0x200, 0x100)}}},
		},
		{
			name: "an older RB's are in the newer one, and a program comes before a service",
			changes: blocks{
				firstTCB: {TCBRBP: word(service), TCBGRS: registers(word, 0x100)},
				// The first byte of RBLINK is a count of waits.
				service: {RBSTAB1: {svrb}, RBOPSW: shortPSW(mask24, 0xe000), RBLINK: word(0x01000000 | program), RBGRSAVE: registers(word, 0x300), RBXSB: word(xsb)},
				xsb:     {XSBG64H: registers(word, 0x400)},
				program: {RBOPSW: shortPSW(mask64, 0x20001000)},
			},
			want: []core.TaskState{
				{Source: report.FromRequestBlock, State: mvs.State{PSW: at64(0x20001000), Regs: joined(0x400, 0x300)}},
				{Source: report.FromTCB, State: mvs.State{PSW: mvs.PSW{Address: 0xe000, Mode: mvs.Mode24}, Regs: counting(0x100)}},
			},
		},
		{name: "no PSW was stored", changes: blocks{firstTCB: {TCBGRS: registers(word, 0x100)}}},
		{name: "the chain loops", changes: blocks{program: {RBOPSW: shortPSW(mask31, 0x20001000), RBLINK: word(program)}}},
		{name: "the chain does not lead back", changes: blocks{program: {RBOPSW: shortPSW(mask31, 0x20001000), RBLINK: word(0)}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			expect(t, "the states", read(t, payroll, jobWith(test.changes, firstTCB).bytes()).Tasks[0].States, test.want)
		})
	}
}

// linkageEntry describes an entry of the linkage stack.
type linkageEntry struct {
	kind    byte
	asid    uint64
	address uint64
	r0      uint64
}

const pcNumber = 0x30d

// addLinkageStack gives the first task these entries, oldest first.
func (d *dump) addLinkageStack(entrySize uint64, entries []linkageEntry) {
	const (
		LSESGRS    = 0x00
		LSES1PASN  = 0x86
		LSESPSW    = 0x88
		LSESTARG   = 0x94
		pswAddress = 0xa8
		LSEDNES    = 0x04

		descriptorSize = 8
		empty          = 0x7f400000
	)
	d.put(payroll, empty, fields{LSEDNES: half(entrySize)})
	descriptor := uint64(empty)
	for _, e := range entries {
		entry := descriptor + descriptorSize
		d.put(payroll, entry, fields{LSES1PASN: half(e.asid), LSESTARG: word(pcNumber)})
		if entrySize == 0x128 {
			d.put(payroll, entry, fields{LSESGRS: registers(double, e.r0), LSESPSW: double(mask64), pswAddress: double(e.address)})
		} else {
			d.put(payroll, entry, fields{LSESGRS: registers(word, e.r0), LSESPSW: shortPSW(mask31, e.address)})
		}
		descriptor += entrySize
		d.put(payroll, descriptor, fields{0: {e.kind}})
	}
	d.put(payroll, firstTCB+toSTCB, fields{STCBESTK: word(empty), STCBLSDP: word(descriptor)})
}

func TestLinkageStack(t *testing.T) {
	const pc31, bakr64, pc64, stackHeader = 0x05, 0x0c, 0x0d, 0x09
	state := func(psw mvs.PSW, r0 uint64) mvs.State {
		return mvs.State{PSW: psw, Regs: counting(r0), Interruption: mvs.Interruption{Code: pcNumber}}
	}
	call := func(psw mvs.PSW, r0 uint64) core.TaskState {
		return core.TaskState{State: state(psw, r0), Source: report.FromLinkageStack, InProgramCall: true}
	}
	for _, test := range []struct {
		name        string
		entrySize   uint64
		entries     []linkageEntry
		wantStates  []core.TaskState
		wantStacked []mvs.State
		wantLacks   bool
	}{
		{name: "empty", entrySize: 0x128},
		{
			name: "program calls, newest first", entrySize: 0x128,
			entries:    []linkageEntry{{kind: pc64, asid: payroll, address: 0x50_00001000, r0: 1 << 40}, {kind: pc64, asid: payroll, address: 0x2000, r0: 0x200}},
			wantStates: []core.TaskState{call(at64(0x2000), 0x200), call(at64(0x50_00001000), 1<<40)},
		},
		{
			name: "the 31-bit form", entrySize: 0xa8,
			entries:    []linkageEntry{{kind: pc31, asid: payroll, address: 0x1000, r0: 0x100}},
			wantStates: []core.TaskState{call(at31(0x1000), 0x100)},
		},
		{
			name: "a branch is a caller", entrySize: 0x128,
			entries:     []linkageEntry{{kind: bakr64, asid: payroll, address: 0x1000, r0: 0x100}},
			wantStacked: []mvs.State{state(at64(0x1000), 0x100)},
		},
		{
			name: "another space's entry is passed over", entrySize: 0x128,
			entries:    []linkageEntry{{kind: pc64, asid: payroll, address: 0x1000, r0: 0x100}, {kind: pc64, asid: billing, address: 0x2000}},
			wantStates: []core.TaskState{call(at64(0x1000), 0x100)},
		},
		{
			name: "an entry of another type ends it", entrySize: 0x128,
			entries:   []linkageEntry{{kind: pc64, asid: payroll, address: 0x1000}, {kind: stackHeader, asid: payroll, address: 0x2000}},
			wantLacks: true,
		},
		{name: "an unknown size", entrySize: 0x100, entries: []linkageEntry{{kind: pc31, asid: payroll, address: 0x1000}}, wantLacks: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := jobWith(nil, firstTCB)
			d.addLinkageStack(test.entrySize, test.entries)
			task := read(t, payroll, d.bytes()).Tasks[0]
			expect(t, "the states", task.States, test.wantStates)
			expect(t, "the callers", task.Stacked, test.wantStacked)
			expect(t, "that states are lacking", task.LacksStates, test.wantLacks)
		})
	}
}

func TestATaskLacksStatesIfItsSTCBIsNotDumped(t *testing.T) {
	d := jobWith(blocks{firstTCB: {TCBSTCB: word(0x7f300000)}, secondTCB: {TCBSTCB: word(0)}}, firstTCB, secondTCB)
	tasks := read(t, payroll, d.bytes()).Tasks
	expect(t, "with an STCB that is not dumped", tasks[0].LacksStates, true)
	expect(t, "with no STCB", tasks[1].LacksStates, false)
}

// addUNIXCall gives the first task a USTA.
func (d *dump) addUNIXCall(flags byte, psw []byte) {
	const (
		otcbFlags   = 0x1e
		OTCBCOFPTR  = 0x38
		OTCBUSTAPTR = 0x04
		USTAPSWG    = 0x10
		USTAGRS     = 0x20

		otcb, copyOnFork, usta = 0x7f200000, 0x7f200200, 0x7f200400
	)
	d.put(payroll, firstTCB+toSTCB, fields{STCBOTCB: word(otcb)})
	d.put(payroll, otcb, fields{otcbFlags: {flags}, OTCBCOFPTR: word(copyOnFork)})
	d.put(payroll, copyOnFork, fields{OTCBUSTAPTR: word(usta)})
	d.put(payroll, usta, fields{USTAPSWG: psw, USTAGRS: registers(word, 0x500)})
}

func TestCallerOfAUNIXService(t *testing.T) {
	for _, test := range []struct {
		name  string
		flags byte
		psw   []byte
		want  []core.TaskState
	}{
		{name: "31-bit", flags: 0x40, psw: longPSW(mask31, 0x1000), want: []core.TaskState{{Source: report.FromUSTA, State: mvs.State{PSW: at31(0x1000), Regs: counting(0x500)}}}},
		{name: "the service has returned", flags: 0xbf, psw: longPSW(mask31, 0x1000)},
		{name: "64-bit, with no high halves", flags: 0x40, psw: longPSW(mask64, 0x1000)},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := jobWith(nil, firstTCB)
			d.addUNIXCall(test.flags, test.psw)
			expect(t, "the states", read(t, payroll, d.bytes()).Tasks[0].States, test.want)
		})
	}
}

func TestOrderOfATasksStates(t *testing.T) {
	const savedSP = 0x50_08000000
	d := jobWith(blocks{firstTCB + toRB: {RBOPSW: shortPSW(mask31, 0x1000)}}, firstTCB)
	d.addLinkageStack(0x128, []linkageEntry{{kind: 0x0d, asid: payroll, address: 0x2000}})
	d.addUNIXCall(0x40, longPSW(mask31, 0x3000))
	d.addEnvironment64(firstTCB, savedSP)

	states := read(t, payroll, d.bytes()).Tasks[0].States
	var sources []report.RegisterSource
	for _, state := range states {
		sources = append(sources, state.Source)
	}
	expect(t, "the sources", sources, []report.RegisterSource{report.FromLinkageStack, report.FromTCB, report.FromUSTA, report.FromLCA})

	want := mvs.State{PSW: at64(0)}
	want.Regs.Set(4, savedSP)
	expect(t, "the state from the LCA", states[len(states)-1].State, want)
}

func TestAnchorsOfA31BitEnvironment(t *testing.T) {
	const (
		anchor, block, caa     = 0x20000000, 0x20000010, 0x20000100
		blockCAA               = 0x20
		caaEyecatcher, caaSelf = -0x18, 0x2fc
	)
	for name, tcb := range map[string]fields{
		"TCBCELAP": {TCBCELAP: word(anchor)},
		"R12":      {TCBGRS + 12*4: word(caa)},
	} {
		d := jobWith(blocks{
			firstTCB: tcb,
			anchor:   {0: word(block)},
			block:    {blockCAA: word(caa)},
			caa:      {caaEyecatcher: text("CEECAA"), caaSelf: word(caa)},
		}, firstTCB)
		expect(t, name, read(t, payroll, d.bytes()).Tasks[0].Environments, []le.Environment{{Mode: mvs.Mode31, CAA: caa}})
	}
}

func TestANullSTCBIsNotThePSA(t *testing.T) {
	d := jobWith(blocks{firstTCB: {TCBSTCB: word(0), TCBGRS: registers(word, 0x100)}, firstTCB + toRB: {RBOPSW: shortPSW(mask64, 0x7000)}}, firstTCB)
	d.put(masterASID, 0, fields{STCBG64H: registers(word, 0x200)})
	expect(t, "the known registers", read(t, payroll, d.bytes()).Tasks[0].States[0].Regs.Known, 0)
}
