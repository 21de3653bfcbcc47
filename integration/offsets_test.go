//go:build integration

package integration

import (
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/inspect"
	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/fixture"
)

// dumped returns the lines that llvm-dwarfdump has for an entry's attributes.
func (t target) dumped(path string, entry report.Entry) (lines []string) {
	text, _ := exec.Command("llvm-dwarfdump", "--verbose", fmt.Sprint("--debug-info=", uint64(entry.Offset)), path).Output() // it may dislike a patch
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "DW_AT_") {
			lines = append(lines, line)
		}
	}
	return lines
}

// TestPatchingAtEachOffset changes the byte at each offset that `dwarf` gives, and has LLVM read the result.
func TestPatchingAtEachOffset(t *testing.T) {
	forEach(t, bigAndLittle(), func(t target) {
		var patches tally
		for _, form := range []string{"no-aranges", "dwp-4", "clang-64"} {
			dir := t.TempDir()
			t.shell(dir, debugForms[form])
			for _, entry := range t.deepestEntries(filepath.Join(dir, "app")) {
				t.patchEntry(entry, &patches)
			}
		}
		patches.require(t, "patches", 300, 0)
	})
}

func (t target) deepestEntries(exe string) (deepest []report.Entry) {
	text := t.open(exe).Section(".text")
	for addr := text.Addr; addr < text.Addr+text.Size; addr += 2 {
		found, err := inspect.DWARF(exe, addr, "", analysis.Options{})
		if t.check(err); len(found.Entries) > len(deepest) {
			deepest = found.Entries
		}
	}
	return deepest
}

func (t target) patchEntry(entry report.Entry, patches *tally) {
	file, err := elf.Open(entry.File)
	t.check(err)
	defer file.Close()
	data, before, scratch := fixture.Read(t, entry.File), t.dumped(entry.File, entry), t.TempDir()
	if len(before) != len(entry.Attributes) {
		t.Fatalf("LLVM has %q for %+v", before, entry)
	}
	size := 0
	for i, a := range entry.Attributes {
		// after returns the attribute's line once a byte is changed.
		after := func(section string, offset report.Address, change func(byte) byte) string {
			patched := slices.Clone(data)
			at := file.Section(section).Offset + uint64(offset)
			patched[at] = change(patched[at])
			if lines := t.dumped(fixture.Write(t, patched, scratch, "patched"), entry); len(lines) > i {
				return lines[i]
			}
			return ""
		}
		abbrevs := strings.Replace(a.ValueSection, "info", "abbrev", 1)
		patches.compare(t, strings.HasPrefix(before[i], fmt.Sprintf("%s [%s]", a.Name, a.Form)), "LLVM has %s for %+v", before[i], a)
		renamed := after(abbrevs, a.AttrOffset, func(b byte) byte { return b + 1 })
		patches.compare(t, !strings.HasPrefix(renamed, string(a.Name)+" ") && strings.Contains(renamed, string(a.Form)), "a new name gives %q for %+v", renamed, a)
		if twin := twinForms[string(a.Form)]; twin != 0 {
			reformed := after(abbrevs, a.FormOffset, func(byte) byte { return twin })
			patches.compare(t, strings.HasPrefix(reformed, string(a.Name)) && !strings.Contains(reformed, string(a.Form)+"]"), "a new form gives %q for %+v", reformed, a)
		}
		if size += int(a.ValueLength); a.ValueSection == abbrevs {
			size -= int(a.ValueLength)
		}
		if a.ValueLength > 0 && a.Form != "DW_FORM_string" {
			changed := after(a.ValueSection, a.ValueOffset+report.Address(a.ValueLength-1), func(b byte) byte { return b ^ 1 })
			patches.compare(t, changed != before[i] && strings.HasPrefix(changed, string(a.Name)), "a new value gives %q for %+v", changed, a)
		}
	}
	patches.compare(t, entry.FixedSize == nil || *entry.FixedSize == size, "the values of %+v take %d bytes", entry, size)
}

// twinForms gives a form of the same size, so that the rest of the entry stays readable.
var twinForms = map[string]byte{"DW_FORM_data1": 0x0c, "DW_FORM_data2": 0x12, "DW_FORM_data4": 0x13, "DW_FORM_ref4": 0x06, "DW_FORM_data8": 0x14, "DW_FORM_addr": 0x07}
