package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

func TestThreadsPastTheLimitAreLeftOut(t *testing.T) {
	const threads = 100_005
	c := fixture.OpenCore(t, "m68k", "chain")
	c.Registers["pc"], c.Registers["sp"] = 0, 0
	registers := c.Words("d0 d1 d2 d3 d4 d5 d6 d7 a0 a1 a2 a3 a4 a5 fp sp - pc")
	notes := c.Note("NetBSD-CORE", 1, fixture.Fields{8: c.Ints(4, 10), 156: c.Ints(4, threads)}.Struct(160))
	for id := range threads {
		notes = append(notes, c.Note(fmt.Sprint("NetBSD-CORE@", id+1), 33, registers)...)
	}
	c.Notes = [][]byte{notes}
	r := backtrace(t, fixture.Write(t, c.Bytes(t), t.TempDir(), "core"))
	expect(t, "the crashed thread, which came last, and the count", fmt.Sprint(r.Threads[0].ID, " ", len(r.Threads)), "100005 100001")
	expectText(t, warning(r, report.LimitReached), "more than 100000 threads")
}

// deepCore is that of `chain` on x86-64, with its second frame calling itself.
func deepCore(t *testing.T, depth uint64) string {
	const base, frameSize = 1 << 40, 16
	pc := uint64(pcs(backtrace(t, fixture.Path("x86-64", "chain.core")).Threads[0])[1])
	c, stack := solarisCore(t, "x86-64"), []byte{}
	for i := range depth {
		stack = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(stack, base+frameSize*(i+1)), pc)
	}
	c.Loads = append(c.Loads, fixture.Load{ProgHeader: elf.ProgHeader{Type: elf.PT_LOAD, Flags: elf.PF_W, Vaddr: base, Memsz: frameSize * depth}, Data: stack})
	c.Registers["pc"], c.Registers["sp"], c.Registers["fp"] = pc, base, base
	_, notes := solarisNotes(c, "x86-64", nil)
	c.Notes, c.WithSymbols = [][]byte{notes}, false
	return fixture.Write(t, c.Bytes(t), t.TempDir(), "core")
}

func TestFramesPastTheLimitEndTheStack(t *testing.T) {
	core := deepCore(t, 1_000_100)
	got := corestack("bt", "--brief", core, fixture.Path("x86-64", "chain"))
	expect(t, "the exit status", got.status, exitReport)
	expectText(t, got.stdout, "-999999 ", "stopped early (limit)", "warning: the stack of thread 2 ends at a limit: only the innermost 1000000 frames")
}

// withSections returns `orders` of x86-64 with other contents for some sections.
func withSections(t *testing.T, contents map[string][]byte) []byte {
	const sectionsAt, headerSize, offsetAt, sizeAt = 40, 64, 24, 32
	exe, order := fixture.Read(t, fixture.Path("x86-64", "orders")), binary.LittleEndian
	file, err := elf.NewFile(bytes.NewReader(exe))
	if err != nil {
		t.Fatal(err)
	}
	for i, section := range file.Sections {
		if data, isNew := contents[section.Name]; isNew {
			header := exe[int(order.Uint64(exe[sectionsAt:]))+i*headerSize:]
			order.PutUint64(header[offsetAt:], uint64(len(exe)))
			order.PutUint64(header[sizeAt:], uint64(len(data)))
			exe = append(exe, data...)
		}
	}
	return exe
}

// withSymbol gives one name to the function that crashed.
func withSymbol(t *testing.T, name string) []byte {
	const symbolSize = 24
	exe := fixture.Read(t, fixture.Path("x86-64", "orders"))
	symbols, _ := section(t, exe, ".symtab").Data()
	names, _ := section(t, exe, ".strtab").Data()
	for symbol := range slices.Chunk(symbols, symbolSize) {
		if bytes.HasPrefix(names[binary.LittleEndian.Uint32(symbol):], []byte("price_order")) {
			binary.LittleEndian.PutUint32(symbol, uint32(len(names)))
		}
	}
	return withSections(t, map[string][]byte{".symtab": symbols, ".strtab": append(names, name+"\x00"...)})
}

// These run in a process of their own, since the demangler may never end.
func TestNamesPastTheLimit(t *testing.T) {
	doubling := "1AIiE"
	for i := range int64(60) {
		last := "S" + strings.ToUpper(strconv.FormatInt(i+1, 36)) + "_"
		doubling += "S0_I" + last + last + "E"
	}
	for _, test := range []struct{ name, symbol, start, end string }{
		{name: "long", symbol: strings.Repeat("long", 50_000), start: "longlong", end: "..."},
		{name: "explodes", symbol: "_Z1fI" + doubling + "Evv", start: "f<A<int>, A<A<int>, A<int> >", end: "..."},
		{name: "deep", symbol: "_Z1fI" + strings.Repeat("P", 60_000) + "iEvv", start: "_Z1fIPP", end: "PiEvv"},
		{name: "backtracks", symbol: "_ZN1a" + strings.Repeat("cvT_IN1a", 60) + "1b" + strings.Repeat("EE", 60) + "Ev", start: "_ZN1acvT_", end: "EEv"},
	} {
		exe := fixture.Write(t, withSymbol(t, test.symbol), t.TempDir(), "orders")
		output, err := process(t, "bt", "--json", "--no-lines", fixture.Path("x86-64", "orders.core"), exe).Output()
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		r := parseReport(t, string(output))
		names := functions(r.Threads[0])
		if len(names[0]) > 64<<10 || !strings.HasPrefix(names[0], test.start) || !strings.HasSuffix(names[0], test.end) {
			t.Errorf("%s: got %.100s, of %d bytes", test.name, names[0], len(names[0]))
		}
		expectAll(t, test.name+": the callers", names[1:], []string{"total_orders", "close_day", "main", "_start"})
		expectText(t, warning(r, report.LimitReached), "a name is cut at the limit of 64 KiB")
	}
}

func TestDWARFThatLoopsOrNestsTooDeep(t *testing.T) {
	const abbrevs = `
		01 11 01 1101 1207 0000      # unit
		02 2e 01 1101 1207 4018 0000 # function, with a frame base
		03 34 00 0308 4913 0218 0000 # variable, with a type and a location
		04 16 00 4913 0000           # typedef
		05 0b 01 0000  00            # block`
	const code = " 8001400000000000 0001000000000000 " // from 0x400180
	// The typedef, at 0x1c, is its own type, and the frame base is 40 times itself.
	function := "04 1c000000  02" + code + "50" + strings.Repeat("9100", 40) + "03 7800 1c000000 02 9100"
	backtraceWith := func(children string) string {
		body := fixture.Hex(t, "0400 00000000 08  01"+code+children+"0000")
		info := append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...)
		exe := withSections(t, map[string][]byte{".debug_info": info, ".debug_abbrev": fixture.Hex(t, abbrevs), ".debug_aranges": nil})
		got := corestack("bt", "--full", fixture.Path("x86-64", "orders.core"), fixture.Write(t, exe, t.TempDir(), "orders"))
		expectText(t, got.stdout, "in price_order", "in main", "end of stack (outermost)")
		return got.stdout
	}
	expectText(t, backtraceWith(function), "local x = <unavailable: the frame's address is not known>")
	expectText(t, backtraceWith(function+strings.Repeat("05", 100_000)), "nest more than 1024 deep, which is the limit")
}

func TestSectionsThatAreBombs(t *testing.T) {
	run := func(name string, size int64) result {
		const flagsAt, sizeAt, compressed = 8, 32, 0x08
		head, _ := binary.Append(nil, binary.LittleEndian, elf.Chdr64{Type: uint32(elf.COMPRESS_ZSTD), Size: uint64(size)})
		bomb := slices.Concat(head, zstdZeros(size))
		exe := withSections(t, map[string][]byte{name: bomb, ".debug_aranges": nil})
		header := bytes.Index(exe, binary.LittleEndian.AppendUint64(nil, uint64(len(bomb)))) - sizeAt
		exe[header+flagsAt+1] |= compressed
		return corestack("bt", fixture.Path("x86-64", "orders.core"), fixture.Write(t, exe, t.TempDir(), "orders"))
	}
	expectText(t, run(".debug_info", 100<<30).stdout, "in price_order", "past the limit of 200 times its size")
	expectText(t, run(".debug_info", 60<<20).stdout, "in price_order", "could not all be read")
	expectText(t, run(".shstrtab", 100<<30).stderr, "damaged in the names of its sections")
}

func TestTextPastTheLimit(t *testing.T) {
	var text strings.Builder
	text.WriteString("Traceback:\n DSA Entry E  Offset Statement Load Mod Program Unit Service Status\n")
	for row := range 250_010 {
		fmt.Fprintf(&text, " %d f +00000010 Call\n", row+1)
	}
	expectText(t, corestack("bt", textFile(t, text.String())).stdout, "\n#249999 ", "stopped early", "warning: the text is past the limit")
}
