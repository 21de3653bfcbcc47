//go:build integration

package integration

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
	"corestack/internal/walk/flow"
)

var (
	objdumpLine = regexp.MustCompile(`^ *([0-9a-f]+):\t([0-9a-f ]+)\t(.*)`)
	objdumpCall = regexp.MustCompile(`^((notrack |bnd |addr32 |data16 |rex\.W )*call|jsr|bsr[swl]|(bras|brasl)\s+%r14,|basr\s+%r\d+,%r[1-9]|bas\s)`)
	// objdump merges fwait with the next instruction, and x86asm lacks the protection-key ones.
	objdumpOnly   = regexp.MustCompile(`^(fst[cs]w|fstenv|fclex|finit|(rd|wr)pkru)`)
	objdumpTarget = regexp.MustCompile(`([0-9a-f]+)\)? <`)
)

// Only instructions that the analysis reaches are compared, since code sections hold data too.
func TestDecodersMatchObjdump(t *testing.T) {
	forEachABI(t, func(t target) {
		var instructions tally
		for _, name := range []string{"libc.so.6", "libm.so.6"} {
			path := t.library(name)
			file := t.open(path)
			symbols, reached := file.Symbols(), map[uint64]bool{}
			listing := t.tool("objdump", "-d", "-w", "--insn-width=22", "-j", ".text", path)
			for line := range strings.Lines(listing) {
				match := objdumpLine.FindStringSubmatch(line)
				if match == nil {
					continue
				}
				addr, length := t.hex(match[1]), uint64(len(strings.ReplaceAll(match[2], " ", ""))/2)
				if symbol, ok := symbols.At(addr); ok && symbol.Start == addr {
					code := func(addr uint64) []byte {
						reached[addr] = true
						return file.BytesAt(addr)
					}
					flow.Analyze(t.cpu, code, symbol.Start, symbol.End)
				}
				// A jump table can follow a call that never returns; objdump shows what it cannot decode as a directive.
				if !reached[addr] || match[3][0] == '.' || objdumpOnly.MatchString(match[3]) {
					continue
				}
				inst, ok := t.cpu.Decode(file.BytesAt(addr), addr)
				ok = ok && inst.Len == length && (inst.Flow == arch.Call) == objdumpCall.MatchString(match[3])
				if ok && inst.Direct && inst.Target != addr+8 { // SPARC's annulled "branch never" skips one instruction
					target := objdumpTarget.FindStringSubmatch(match[3])
					ok = target != nil && t.hex(target[1]) == inst.Target
				}
				instructions.compare(t, ok, "%s: %s gives %+v", name, strings.Join(strings.Fields(line), " "), inst)
			}
		}
		instructions.require(t, "instructions", 100_000, 0)
	})
}

// agrees reports whether a row from code analysis contradicts nothing in the
// compiler's. They cannot be compared when they count from different registers.
func agrees(derived, stated *cfi.Row) (same, canCompare bool) {
	if derived.CFA.Source != stated.CFA.Source || stated.CFA.Kind != cfi.RegOffset || stated.Return.Kind == cfi.Undefined {
		return false, false
	}
	sameRule := func(a, b cfi.Rule) bool { return a.Kind == b.Kind && a.Source == b.Source && a.Offset == b.Offset }
	for _, saved := range derived.Saved {
		i := slices.IndexFunc(stated.Saved, func(other cfi.SavedReg) bool { return other.Reg == saved.Reg })
		if saved.Kind == cfi.AtCFA && i >= 0 && !sameRule(saved.Rule, stated.Saved[i].Rule) {
			return false, true
		}
	}
	return sameRule(derived.CFA, stated.CFA) && sameRule(derived.Return, stated.Return) && derived.WindowSaved == stated.WindowSaved, true
}

// The libraries are C. The analysis takes an exception's landing pad for the
// continuation of the throw before it, but code with landing pads has CFI.
func TestCodeAnalysisAgreesWithCFIAtCalls(t *testing.T) {
	forEachABI(t, func(t target) {
		var calls tally
		for _, name := range []string{"libc.so.6", "libm.so.6"} {
			file := t.open(t.library(name))
			table, symbols, text := cfi.EHFrame(file), file.Symbols(), file.Section(".text")
			for addr := text.Addr; addr < text.Addr+text.Size; addr += t.cpu.CodeAlign {
				symbol, ok := symbols.At(addr)
				if !ok || symbol.Start != addr {
					continue
				}
				function := flow.Analyze(t.cpu, file.BytesAt, symbol.Start, symbol.End)
				for pc := symbol.Start; pc <= symbol.End; pc++ {
					derived := function.InCall(pc)
					if derived == nil {
						continue
					}
					if stated, _ := table.Row(pc - max(t.cpu.ReturnOffset, 1)); stated != nil {
						if same, canCompare := agrees(derived, stated); canCompare {
							calls.compare(t, same, "%s: %s+%#x: got %+v, CFI says %+v", name, symbol.Name, pc-symbol.Start, derived, stated)
						}
					}
				}
			}
		}
		calls.require(t, "calls", 1000, 0.001)
	})
}
