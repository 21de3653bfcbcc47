//go:build integration

package integration

import (
	"strconv"
	"strings"
)

// listed is an instruction in objdump's listing.
type listed struct {
	addr, length uint64
	inThumb      bool
	// text has single spaces, no comment, and 0x1f00 for "1f00 <symbol>". Nothing else in it is changed.
	text string
	// targets are the addresses that objdump names, in the text or in its comment.
	targets []uint64
	// targetInText says that one of them is an operand.
	targetInText bool
}

// withoutNames turns each "1f00 <symbol>" into 0x1f00, and returns those addresses.
func (t target) withoutNames(text string) (string, []uint64) {
	before, rest, isNamed := strings.Cut(text, " <")
	start := len(strings.TrimRight(before, "0123456789abcdef"))
	if !isNamed || start == len(before) {
		return text, nil
	}
	_, rest, _ = strings.Cut(rest, ">")
	rest, later := t.withoutNames(rest)
	return before[:start] + "0x" + before[start:] + rest, append(later, t.hex(before[start:]))
}

// commentStarts are for the CPUs whose listings have comments.
var commentStarts = map[string]string{
	"sparc": "!", "sparc64": "!", "aarch64": "//", "arm": "\t@", "x86-64": "#", "riscv64": "#", "ppc64le": "#", "ppc64": "#",
}

// disassemble returns what objdump takes for instructions in a file's .text.
func (t target) disassemble(path string) (instructions []listed) {
	for line := range strings.Lines(t.tool("objdump", "-d", "-w", "--insn-width=22", "-j", ".text", path)) {
		columns := strings.SplitN(line, "\t", 3)
		if len(columns) < 3 {
			continue
		}
		units := strings.Fields(columns[1])
		in := listed{
			addr:    t.hex(strings.Trim(columns[0], " :")),
			length:  uint64(len(strings.Join(units, "")) / 2),
			inThumb: t.Arch == "arm" && len(units) > 0 && len(units[0]) == 4,
		}
		text, comment := columns[2], ""
		if start, ok := commentStarts[t.Arch]; ok {
			text, comment, _ = strings.Cut(text, start)
		}
		text, in.targets = t.withoutNames(text)
		in.targetInText = len(in.targets) > 0
		// A comment may give an address with no name after it.
		if word, _, _ := strings.Cut(strings.Trim(comment, " \t(\n"), " "); word != "" {
			if addr, err := strconv.ParseUint(word, 16, 64); err == nil {
				in.targets = append(in.targets, addr)
			}
		}
		in.text = strings.Join(strings.Fields(text), " ")
		if isData := in.length == 0 || in.text == "" || in.text[0] == '.' || in.text == "unknown"; !isData {
			instructions = append(instructions, in)
		}
	}
	return instructions
}
