//go:build integration

package integration

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/tools/guest"
)

// plainAccesses match objdump's text of a load and of a store, with a base register and an offset.
var plainAccesses = map[string][2]string{
	"sparc64": {`^ld\w*\s+\[ %BASE \+ OFFSET \],`, `^st\w*\s+%\w+, \[ %BASE \+ OFFSET \]$`},
	"s390x":   {`^(l|lg|llgc|lgf|a|ag|c|cg|ld|lmg)\s+[%\w,]+,OFFSET\(%BASE\)$`, `^(st|stg|stc|sth|std|stmg)\s+[%\w,]+,OFFSET\(%BASE\)$`},
	"m68k":    {`^(move|add|cmp|fmove)[bwld] %BASE@\(OFFSET\),%\w+$`, `^(move|add|or|fmove)[bwld] %\w+,%BASE@\(OFFSET\)$`},
	"x86-64":  {`^(mov|add|cmp|movups)\s+OFFSET\(%BASE\),%\w+$`, `^(mov|add|or|movups)\s+%\w+,OFFSET\(%BASE\)$`},
	"aarch64": {`^ld(r|rb|ur|p)\s+[\w, ]+\[BASE, #OFFSET\]$`, `^st(r|rb|ur|p)\s+[\w, ]+\[BASE, #OFFSET\]$`},
	"mipsel":  {`^l(w|hu|bu|dc1)\s+[$\w]+,OFFSET\(BASE\)$`, `^s(w|h|b|dc1)\s+[$\w]+,OFFSET\(BASE\)$`},
	"riscv64": {`^f?l[bhwd]u?\s+\w+,OFFSET\(BASE\)$`, `^f?s[bhwd]\s+\w+,OFFSET\(BASE\)$`},
	"ppc64le": {`^l(d|wz|bz|fd)\s+\w+,OFFSET\(BASE\)$`, `^st(d|w|b|fd|du)\s+\w+,OFFSET\(BASE\)$`},
}

func TestOperandsMatchObjdump(t *testing.T) {
	groups := strings.NewReplacer("BASE", `(?P<base>[a-z]+\d*)`, "OFFSET", `(?P<offset>-?(0x[0-9a-f]+|\d+))`)
	abis := slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool { return plainAccesses[abi.Arch] == [2]string{} })
	forEach(t, abis, func(t target) {
		var operands tally
		path := t.library("libc.so.6")
		file, listing := t.open(path), t.tool("objdump", "-d", "-w", "--insn-width=22", "-j", ".text", path)
		for i, access := range []arch.Access{arch.Read, arch.Write} {
			form := regexp.MustCompile(groups.Replace(plainAccesses[t.Arch][i]))
			for line := range strings.Lines(listing) {
				fields := strings.SplitN(strings.TrimSpace(line), "\t", 3)
				match := form.FindStringSubmatch(fields[len(fields)-1])
				isInHex := t.Arch == "m68k" && len(strings.Fields(fields[min(1, len(fields)-1)])) > 3 // a long offset, with no 0x
				if match == nil || isInHex || !slices.Contains(t.cpu.Names.General, match[form.SubexpIndex("base")]) || strings.Contains(line, "%rip") || strings.Contains(line, "(zero)") {
					continue
				}
				addr := t.hex(strings.TrimSuffix(fields[0], ":"))
				offset, err := strconv.ParseInt(match[form.SubexpIndex("offset")], 0, 64)
				t.check(err)
				op, _ := t.cpu.Describe(file.BytesAt(addr), addr)
				operands.compare(t, op.Text != "" && slices.ContainsFunc(op.Operands, func(o arch.Operand) bool {
					return o.Access == access && o.Offset == offset && t.cpu.Names.Of(min(o.Base, o.Index)) == match[form.SubexpIndex("base")]
				}), "%s gives %+v", line, op)
			}
		}
		operands.require(t, "loads and stores", 10_000, 0)
	})
}
