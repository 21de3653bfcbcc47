//go:build integration

package integration

import (
	"debug/elf"
	"reflect"
	"testing"

	analysis "corestack/internal/target"
)

func TestFoldedAddressesShareOneReadingOfTheirUnit(t *testing.T) {
	x := onHost(t)
	for _, linker := range []string{"gold", "lld"} {
		program := x.build(t.TempDir(), "folded", "gcc -fno-ipa-icf -fuse-ld="+linker+" -g -ffunction-sections -Wl,--icf=all folded.c folded_other.c")
		file, err := elf.Open(program)
		x.check(err)
		symbols, err := file.Symbols()
		x.check(err)
		x.check(file.Close())
		var addrs []uint64
		for _, symbol := range symbols {
			for offset := uint64(0); symbol.Name == "apple_weight" && offset < symbol.Size; offset++ {
				addrs = append(addrs, symbol.Value+offset)
			}
		}
		together := x.placesOf(program, addrs, analysis.Options{}).Addresses
		for i := range addrs {
			alone := x.placesOf(program, addrs[i:i+1], analysis.Options{}).Addresses[0]
			if function := alone.Frames[len(alone.Frames)-1]; function.Folding == nil || !reflect.DeepEqual(together[i], alone) {
				t.Errorf("%s: %#x is %+v alone, and %+v among others", linker, addrs[i], function, together[i].Frames)
			}
		}

		allocations := func(addrs []uint64) float64 {
			return testing.AllocsPerRun(1, func() { x.placesOf(program, addrs, analysis.Options{}) })
		}
		const most = 370 // reading the unit for each takes about 430
		perAddress := (allocations(addrs) - allocations(addrs[:1])) / float64(len(addrs)-1)
		t.Logf("%s: each of %d addresses takes %.0f allocations", linker, len(addrs), perAddress)
		if len(addrs) < 2 || perAddress > most {
			t.Errorf("want at most %d", most)
		}
	}
}
