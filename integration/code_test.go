//go:build integration

package integration

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/module"
	"corestack/internal/walk/flow"
)

var (
	objdumpLine = regexp.MustCompile(`^ *([0-9a-f]+):\t([0-9a-f ]+)\t(.*)`)
	objdumpCall = regexp.MustCompile(`^((notrack |bnd |addr32 |data16 |rex\.W )*call|jsr|bsr[swl]|(bras|brasl)\s+%r14,|basr\s+%r\d+,%r[1-9]|bas\s)`)
	// objdump merges fwait with the next instruction, and x86asm lacks the protection-key ones.
	objdumpOnly   = regexp.MustCompile(`^(fst[cs]w|fstenv|fclex|finit|(rd|wr)pkru)`)
	objdumpTarget = regexp.MustCompile(`([0-9a-f]+)\)? <`)
)

// isCall knows the mnemonics that mean a call on one CPU and something else on another.
func (t target) isCall(instruction string) bool {
	fields := strings.Fields(instruction + " -")
	switch t.cpu.Name {
	case "aarch64":
		return fields[0] == "bl" || fields[0] == "blr"
	case "ppc64le", "ppc64", "ppc":
		return fields[0] == "bl" || fields[0] == "bctrl" || fields[0] == "blrl"
	case "mips", "mipsel", "mips64", "mips64el":
		return slices.Contains([]string{"jal", "jalr", "bal", "bgezal", "bltzal"}, fields[0])
	case "arm":
		return armCall.MatchString(fields[0])
	case "riscv64":
		return (fields[0] == "jal" || fields[0] == "jalr") && (fields[1] == "ra" || strings.HasPrefix(fields[1], "ra,") || strings.HasPrefix(fields[1], "t0,") || !strings.Contains(fields[1], ","))
	}
	return objdumpCall.MatchString(instruction)
}

// watched notes the addresses that are decoded.
type watched struct {
	*module.Set
	reached map[uint64]bool
}

func (w *watched) Code(addr uint64) []byte {
	w.reached[addr] = true
	return w.Set.Code(addr)
}

// Only instructions that the analysis reaches are compared, since code sections hold data too.
func TestDecodersMatchObjdump(t *testing.T) {
	forEachABI(t, func(t target) {
		var instructions tally
		for _, name := range []string{"libc.so.6", "libm.so.6"} {
			path := t.library(name)
			file := t.open(path)
			symbols, program := file.Symbols(), &watched{Set: t.withoutCFI(file), reached: map[uint64]bool{}}
			analyzer, reached := flow.New(t.cpu, program), program.reached
			listing := t.tool("objdump", "-d", "-w", "--insn-width=22", "-j", ".text", path)
			for line := range strings.Lines(listing) {
				match := objdumpLine.FindStringSubmatch(line)
				if match == nil {
					continue
				}
				addr, length := t.hex(match[1]), uint64(len(strings.ReplaceAll(match[2], " ", ""))/2)
				if symbol, ok := symbols.At(addr); ok && symbol.Start == addr {
					analyzer.CallsFrom(symbol.Start, symbol.End)
				}
				// A jump table can follow a call that never returns; objdump shows what it cannot decode as a directive.
				if !reached[addr] || match[3][0] == '.' || objdumpOnly.MatchString(match[3]) {
					continue
				}
				inst, ok := t.cpu.Decode(file.BytesAt(addr), addr)
				ok = ok && inst.Len == length && (inst.Flow == arch.Call) == t.isCall(match[3])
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
