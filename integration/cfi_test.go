//go:build integration

package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/format/cfi"
)

// readelfNumber gives the DWARF number of a column as readelf names it.
func readelfNumber(cpu *arch.Arch, name string) arch.Reg {
	names := map[arch.Name]string{
		"x86-64": "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip",
		"s390x":  "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 f0 f2 f4 f6 f1 f3 f5 f7 f8 f10 f12 f14 f9 f11 f13 f15",
	}
	names["aarch64"] = strings.Repeat("- ", 31) + "sp"
	names["riscv64"] = "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6"
	names["s390"] = names["s390x"]
	number := slices.Index(strings.Fields(names[cpu.Name]), name)
	if number < 0 {
		if _, err := fmt.Sscanf(strings.Replace(name, "x", "r", 1), "r%d", &number); err != nil {
			return arch.NoReg
		}
	}
	return arch.Column(uint64(number))
}

// readelfCell spells a rule as readelf's table does.
func readelfCell(rule cfi.Rule) string {
	switch rule.Kind {
	case cfi.AtCFA:
		return fmt.Sprintf("c%+d", rule.Offset)
	case cfi.CFAOffset:
		return fmt.Sprintf("v%+d", rule.Offset)
	case cfi.RegOffset:
		return fmt.Sprintf("r%d", rule.Source)
	case cfi.AtExpr:
		return "exp"
	case cfi.ValueOfExpr:
		return "vexp"
	}
	return "u"
}

func sameAsReadelf(cpu *arch.Arch, row *cfi.Row, columns, cells []string) bool {
	if cfa := cells[0]; cfa == "exp" {
		if row.CFA.Kind != cfi.ValueOfExpr {
			return false
		}
	} else if at := strings.IndexAny(cfa, "+-"); readelfNumber(cpu, cfa[:at]) != row.CFA.Source || cfa[at:] != fmt.Sprintf("%+d", row.CFA.Offset) {
		return false
	}
	for i, column := range columns[1:] {
		want, got := cells[1+i], "u"
		reg := readelfNumber(cpu, column)
		if column == "ra" {
			// A return address that is still in its register has no rule.
			if got = readelfCell(row.Return); row.Return.Kind == cfi.RegOffset && (want == "u" || want == "s") {
				got = "u"
			}
		} else if at := slices.IndexFunc(row.Saved, func(s cfi.SavedReg) bool { return s.Reg == reg }); at >= 0 {
			got = readelfCell(row.Saved[at].Rule)
		}
		// readelf prints u both for "undefined" and for "no rule".
		if tracked := column == "ra" || reg != arch.NoReg; tracked && got != want && (want != "s" || got != "u") {
			return false
		}
	}
	return true
}

func TestCFIRowsMatchReadelf(t *testing.T) {
	forEachABI(t, func(t target) {
		var rows tally
		for _, name := range []string{"libc.so.6", "libstdc++.so.6"} {
			path := t.library(name)
			table := cfi.EHFrame(t.open(path))
			var columns []string
			var end uint64 // of the current FDE; 0 in a CIE
			for line := range strings.Lines(t.tool("readelf", "--debug-dump=frames-interp,no-follow-links", path)) {
				// "r16 (f0)" is one cell.
				fields := slices.DeleteFunc(strings.Fields(line), func(f string) bool { return f[0] == '(' })
				switch {
				case len(fields) < 2:
				case strings.Contains(line, " CIE"), strings.Contains(line, "ZERO"):
					end = 0
				case strings.Contains(line, " FDE "):
					_, text, _ := strings.Cut(fields[len(fields)-1], "..")
					end = t.hex(text)
				case fields[0] == "LOC":
					columns = fields[1:]
				case end != 0 && t.hex(fields[0]) < end:
					row, err := table.Row(t.hex(fields[0]))
					rows.compare(t, row != nil && sameAsReadelf(t.cpu, row, columns, fields[1:]), "%s: %v %v, got %+v, %v", name, columns, fields, row, err)
				}
			}
		}
		rows.require(t, "rows", 5000, 0)
	})
}
