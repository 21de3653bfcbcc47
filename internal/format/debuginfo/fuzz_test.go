package debuginfo

import (
	"debug/dwarf"
	"slices"
	"strings"
	"testing"

	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/tools/fixture"
)

func FuzzEntries(f *testing.F) {
	for _, path := range []string{"m68k/orders", "sparc/cache.debug", "s390/threads", "s390x/orders", "sparc64/cache.debug"} {
		file, err := object.Parse(fixture.Read(f, fixture.Path(path)))
		if err != nil {
			f.Fatal(err)
		}
		section := func(name string) []byte { data, _ := file.Section(name).Bytes(); return data }
		f.Add(file.WordSize == 8, uint32(file.CodeStart()), section(".debug_info"), section(".debug_abbrev"), section(".debug_line"),
			section(".debug_rnglists"), section(".debug_loclists"), section(".debug_aranges"))
	}
	f.Fuzz(func(t *testing.T, isWide bool, start uint32, info, abbrev, line, ranges, locations, aranges []byte) {
		layout, names := memory.Layout{Order: memory.BigEndian, WordSize: map[bool]int{false: 4, true: 8}[isWide]}, slices.Repeat([]byte("name\x00"), 200)
		d := newData(layout, uint64(start), func(name string) *object.Section {
			return object.NewSection(name, layout, map[string][]byte{
				"info": info, "abbrev": abbrev, "line": line, "aranges": aranges, "str": names, "line_str": names,
				"ranges": ranges, "rnglists": ranges, "loc": locations, "loclists": locations, "addr": aranges, "str_offsets": aranges,
			}[strings.TrimPrefix(name, ".debug_")])
		})
		var addrs []uint64
		for i := range uint64(12) {
			addrs = append(addrs, uint64(start)+24*i)
		}
		places, _ := d.Resolve(addrs)
		shared := SharedCode{Addr: addrs[0], Start: uint64(start), End: addrs[0] + 1, HasSymbol: func(Call) bool { return true }}
		_, _ = d.Unfold([]SharedCode{shared}, true)
		for i, scope := range d.Scopes(addrs) {
			if len(scope.Calls) > 0 && len(scope.Calls) != len(places[i].Calls) {
				t.Fatalf("%#x has %d scopes for %d calls", addrs[i], len(scope.Calls), len(places[i].Calls))
			}
			readScope(scope, addrs[i])
		}
		_, _ = d.Describe(addrs[3])
		for _, global := range d.Globals("name") {
			global.Type().Definition()
		}
		d.Types("name")
	})
}

func readScope(scope Scope, addr uint64) {
	for _, call := range scope.Calls {
		scope.InPrologue()
		call.MakesTailCalls()
		call.Passed([]uint64{addr}, []byte{0x52})
		for _, variable := range slices.Concat(call.Variables(addr)) {
			variable.Location(dwarf.AttrLocation, addr)
			variable.Type().Name()
		}
	}
}
