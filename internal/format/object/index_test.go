package object

import (
	"debug/elf"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const (
	randomTextStart, randomTextEnd = 1000, 31000
	randomSymbolCount              = 1500
)

// randomSymbols are dense in places and sparse in others. Some enclose many others, and some have no size.
func randomSymbols(kinds ...elf.SymType) (symbols []elf.Sym64) {
	random := rand.New(rand.NewPCG(1, 2))
	for range randomSymbolCount {
		span := []uint64{200, 1000, 3000}[random.IntN(3)]
		symbol := elf.Sym64{
			Name: 1, Info: elf.ST_INFO(elf.STB_GLOBAL, kinds[random.IntN(len(kinds))]), Shndx: 1,
			Value: randomTextStart + 10*random.Uint64N(span), Size: 7 * random.Uint64N(4),
		}
		if random.IntN(200) == 0 {
			symbol.Size = 1500
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

// fileWith returns a file whose segment has only the middle of the symbols.
func fileWith(symbols []elf.Sym64) *File {
	const names = "\x00f\x00"
	data, _ := binary.Append([]byte(names), binary.LittleEndian, symbols)
	file := &File{Data: data, elf: &elf.File{Sections: []*elf.Section{
		{SectionHeader: elf.SectionHeader{FileSize: uint64(len(names))}},
		{SectionHeader: elf.SectionHeader{Flags: elf.SHF_EXECINSTR, Addr: randomTextStart, Size: randomTextEnd - randomTextStart}},
		{SectionHeader: elf.SectionHeader{Type: elf.SHT_SYMTAB, Offset: uint64(len(names)), FileSize: uint64(len(data) - len(names))}},
	}}}
	file.WordSize = 8
	file.Loads = []elf.ProgHeader{{Flags: elf.PF_R | elf.PF_X, Vaddr: 2000, Memsz: 25000}}
	return file
}

// neighbours is what a pass over a whole table says of an address.
type neighbours struct {
	// holder is where the innermost symbol with a size starts that holds it, or zero.
	holder uint64
	// nearest and next are the starts on each side of it, and lastEnd the highest end of what starts before it.
	nearest, next, lastEnd uint64
}

func neighboursOf(addr uint64, symbols []elf.Sym64) neighbours {
	n := neighbours{next: math.MaxUint64}
	for _, symbol := range symbols {
		if symbol.Value > addr {
			n.next = min(n.next, symbol.Value)
			continue
		}
		n.nearest = max(n.nearest, symbol.Value)
		n.lastEnd = max(n.lastEnd, symbol.Value+symbol.Size)
		if addr < symbol.Value+symbol.Size {
			n.holder = max(n.holder, symbol.Value)
		}
	}
	return n
}

func TestIndexAgreesWithAPassOverTheTable(t *testing.T) {
	all := randomSymbols(elf.STT_FUNC, elf.STT_FUNC, elf.STT_NOTYPE, elf.STT_OBJECT)
	isVariable := func(s elf.Sym64) bool { return elf.ST_TYPE(s.Info) == elf.STT_OBJECT }
	code := slices.DeleteFunc(slices.Clone(all), isVariable)
	variables := slices.DeleteFunc(slices.Clone(all), func(s elf.Sym64) bool { return !isVariable(s) })
	file := fileWith(all)
	gaps := 0
	for addr := uint64(0); addr < randomTextEnd; addr += 3 {
		if got, _ := file.VariableAt(addr); got.Start != neighboursOf(addr, variables).holder {
			t.Fatalf("the variable at %d starts at %d, want %d", addr, got.Start, neighboursOf(addr, variables).holder)
		}
		want := neighboursOf(addr, code)
		got, isNamed := file.Symbols().At(addr)
		followsLabel := slices.ContainsFunc(code, func(s elf.Sym64) bool { return s.Value == want.nearest && s.Size == 0 })
		switch {
		case want.holder != 0:
			if got.Start != want.holder {
				t.Fatalf("at %d: %+v, want the symbol at %d", addr, got, want.holder)
			}
		case followsLabel:
			if got.Start != want.nearest || got.End != min(want.next, randomTextEnd) {
				t.Fatalf("at %d: %+v, want %d to %d", addr, got, want.nearest, want.next)
			}
		default:
			gaps++
			if start, end := file.Symbols().Gap(addr); isNamed || start != want.lastEnd || end != want.next {
				t.Fatalf("at %d: %+v in a gap from %d to %d, want %d to %d", addr, got, start, end, want.lastEnd, want.next)
			}
		}
	}
	if gaps < 100 {
		t.Errorf("only %d addresses lay in gaps", gaps)
	}
}

func TestOneAddressDecodesFewSymbols(t *testing.T) {
	all := randomSymbols(elf.STT_FUNC)
	symbols := fileWith(all).Symbols()
	symbols.At(20_000)
	decoded := 0
	for i := range symbols.index().buckets {
		if sorted := symbols.index().buckets[i].sorted.Load(); sorted != nil {
			decoded += len(*sorted)
		}
	}
	if decoded == 0 || decoded > len(all)/10 {
		t.Errorf("decoded %d of %d symbols", decoded, len(all))
	}
}
