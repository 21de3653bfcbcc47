package zosdump_test

import (
	"slices"
	"testing"

	"corestack/internal/core"
)

const (
	CDCHAIN  = 0x00
	CDNAME   = 0x08
	CDENTPT  = 0x10
	CDXLMJP  = 0x14
	CDATTR   = 0x1c
	CDATTR2  = 0x1d
	CDMIN    = 0x04
	CDXLE    = 0x20
	XTLNRFAC = 0x04
	XTLMSBLA = 0x08
	XTLMSBAA = 0x0c
	LLECHN   = 0x00
	LLECDPT  = 0x04

	mainCDE    = 0x8d0000
	libraryCDE = 0x8d0100
	// Each CDE has its extent list at this distance.
	toExtents = 0x80
	firstLLE  = 0x8d0800
	secondLLE = 0x8d0810
)

var (
	mainModule    = core.LoadModule{Name: "MAIN", Start: 0x21000000, End: 0x21003000, Entry: 0x21000100}
	libraryModule = core.LoadModule{Name: "LIBRARY", Start: 0x20000000, End: 0x20001000, Entry: 0x20000008}
)

// addModule adds a CDE that is on no chain, with one extent.
func (d *dump) addModule(asid, cde uint64, m core.LoadModule) {
	const topBit = 0x80000000
	d.put(asid, cde, fields{CDNAME: padded(m.Name), CDENTPT: word(topBit | m.Entry), CDXLMJP: word(cde + toExtents), CDATTR2: {CDXLE}})
	d.put(asid, cde+toExtents, fields{XTLNRFAC: word(1), XTLMSBLA: word(topBit | (m.End - m.Start)), XTLMSBAA: word(m.Start)})
}

// jobWithModules has the main module on its job pack queue, and the library on no chain.
func jobWithModules() *dump {
	d := jobWith(blocks{firstTCB: {TCBJPQ: word(mainCDE)}}, firstTCB, secondTCB)
	d.addModule(payroll, mainCDE, mainModule)
	d.addModule(payroll, libraryCDE, libraryModule)
	return d
}

func TestLoadModules(t *testing.T) {
	const extents = mainCDE + toExtents
	onlyMain := core.LoadModules{mainModule}
	both := core.LoadModules{libraryModule, mainModule}
	for _, test := range []struct {
		name    string
		changes blocks
		want    core.LoadModules
	}{
		{name: "one", want: onlyMain},
		{name: "the job pack queue, sorted by address", changes: blocks{mainCDE: {CDCHAIN: word(libraryCDE)}}, want: both},
		{name: "a queue that loops", changes: blocks{mainCDE: {CDCHAIN: word(libraryCDE)}, libraryCDE: {CDCHAIN: word(mainCDE)}}, want: both},
		{
			name: "a load list that repeats a module, and loops",
			changes: blocks{
				secondTCB: {TCBLLS: word(firstLLE)},
				firstLLE:  {LLECHN: word(secondLLE), LLECDPT: word(mainCDE)},
				secondLLE: {LLECHN: word(firstLLE), LLECDPT: word(libraryCDE)},
			},
			want: both,
		},
		{name: "the queue of a task that is no job step", changes: blocks{secondTCB: {TCBJPQ: word(libraryCDE)}}, want: onlyMain},
		{name: "a 64-bit entry point", changes: blocks{mainCDE: {CDENTPT: word(mainModule.Entry | 1)}}, want: onlyMain},
		{
			name:    "two extents",
			changes: blocks{extents: {XTLNRFAC: word(2), XTLMSBLA: slices.Concat(word(0x3000), word(0x800), word(0x21000000), word(0x7000))}},
			want:    core.LoadModules{{Name: "MAIN", Start: 0x7000, End: 0x7800, Entry: mainModule.Entry}, mainModule},
		},
		{name: "an alias", changes: blocks{mainCDE: {CDATTR: {CDMIN}}}},
		{name: "no extent list", changes: blocks{mainCDE: {CDATTR2: {0}}}},
		{name: "too many extents", changes: blocks{extents: {XTLNRFAC: word(17), XTLMSBLA + 17*4: word(0x21000000)}}},
		{name: "an empty extent", changes: blocks{extents: {XTLMSBLA: word(0)}}},
		{name: "an extent above the bar", changes: blocks{extents: {XTLMSBLA: word(8), XTLMSBAA: word(0x7ffffbad)}}},
		{name: "an extent that crosses the bar", changes: blocks{extents: {XTLMSBAA: word(0x7ffff000)}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := jobWithModules()
			for address, values := range test.changes {
				d.put(payroll, address, values)
			}
			expect(t, "the modules", read(t, payroll, d.bytes()).Modules, test.want)
		})
	}
}

func TestModulesInTheLinkPackArea(t *testing.T) {
	const cde = 0xfc0000
	d := jobWithModules()
	d.addModule(masterASID, cde, libraryModule)
	d.put(masterASID, cvtAt, fields{CVTQLPAQ: word(cde)})
	expect(t, "the modules", read(t, payroll, d.bytes()).Modules, core.LoadModules{libraryModule, mainModule})
}

func TestADLLGivesItsModuleAPath(t *testing.T) {
	const (
		edb, dll, name                     = 0x50_00002000, 0x50_00003000, 0x50_00003100
		caaEDB, edbFirstDLL                = 0x388, 0x608
		dllAddress, dllNameLength, dllName = 0x10, 0x58, 0x60
	)
	renamed := mainModule
	renamed.Name = "libpay.so"
	renamed.Path = "/usr/lib/libpay.so"
	for _, test := range []struct {
		name    string
		dll     string
		address uint64
		want    core.LoadModule
	}{
		{name: "a UNIX file", dll: renamed.Path, address: mainModule.End - 1, want: renamed},
		{name: "a member", dll: "PAYDLL", address: mainModule.Start, want: mainModule},
		{name: "past the module", dll: renamed.Path, address: mainModule.End, want: mainModule},
		{name: "before the module", dll: renamed.Path, address: mainModule.Start - 1, want: mainModule},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := jobWithModules()
			caa := d.addEnvironment64(firstTCB, 0)
			d.put(payroll, caa, fields{caaEDB: double(edb)})
			d.put(payroll, edb, fields{edbFirstDLL: double(dll)})
			d.put(payroll, dll, fields{dllAddress: double(test.address), dllNameLength: half(uint64(len(test.dll))), dllName: double(name)})
			d.put(payroll, name, fields{0: text(test.dll)})
			expect(t, "the modules", read(t, payroll, d.bytes()).Modules, core.LoadModules{test.want})
		})
	}
}
