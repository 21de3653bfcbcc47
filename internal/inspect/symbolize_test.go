package inspect

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"corestack/internal/inspect/address"
	"corestack/internal/report"
)

// paddedPrinter spells an address as a number of a given width.
type paddedPrinter struct {
	width   int
	printed []uint64
}

func (p *paddedPrinter) Spell(named report.NamedAddress) []byte {
	return fmt.Appendf(nil, "%-*d", p.width, uint64(named.Address))
}

func (p *paddedPrinter) Print(answer []byte) {
	var addr uint64
	if _, err := fmt.Sscan(string(answer), &addr); err == nil && len(answer) == p.width {
		p.printed = append(p.printed, addr)
	}
}

func TestABatchIsNamedInRisingOrderAndPrintedInItsOwn(t *testing.T) {
	const distinct = 3 * namedAtOnce
	for _, width := range []int{10, 2 * spoolInMemory / distinct} {
		var asked []uint64
		s := &Symbolizer{
			locate: func(a address.Address) (location, error) { return locationAt(a.Offset), nil },
			name: func(addrs []uint64) (named []report.NamedAddress, _ []report.Warning) {
				if len(addrs) > namedAtOnce {
					t.Errorf("%d addresses are named at once", len(addrs))
				}
				asked = append(asked, addrs...)
				for _, addr := range addrs {
					named = append(named, report.NamedAddress{Address: report.Address(addr)})
				}
				return named, nil
			},
		}
		var given []uint64
		for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(2 * distinct) {
			addr := uint64(n / 2)
			given = append(given, addr)
			if err := s.Add(address.Address{Offset: addr}); err != nil {
				t.Fatal(err)
			}
		}
		printer := &paddedPrinter{width: width}
		if _, err := s.Flush(printer); err != nil {
			t.Fatal(err)
		}
		if len(asked) != distinct || !slices.IsSorted(asked) {
			t.Errorf("%d addresses were named, want %d in rising order", len(asked), distinct)
		}
		if !slices.Equal(printer.printed, given) {
			t.Errorf("answers of %d bytes are not in the order of their addresses", width)
		}
	}
}
