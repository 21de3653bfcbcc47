//go:build integration

package integration

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/tools/guest"
)

// spellingGoals give the least share of instructions that must have objdump's very text.
var spellingGoals = map[string]float64{
	"sparc64": 0.995, "sparc": 0.995, "m68k": 0.995,
	"s390x": 0.995, "s390": 0.995, "x86-64": 0.99, "i386": 0.995, "aarch64": 0.995, "ppc64le": 0.97, "ppc64": 0.995, "ppc": 0.99,
	"mips": 1, "mipsel": 1, "mips64": 1, "mips64el": 1,
	"riscv64": 0.85, // objdump 2.40 writes addi as add
	"arm":     0.995,
}

func everyABI() []guest.ABI { return slices.Concat(kernelABIs(), guest.EmulatedABIs) }

func TestSpellingOfLibrariesMatchesObjdump(t *testing.T) {
	forEach(t, everyABI(), func(t target) {
		var result spellings
		for _, name := range []string{"libc.so.6", "libm.so.6"} {
			result.compare(t, t.listableLibrary(name))
		}
		result.require(t, 300_000, spellingGoals[t.Arch])
	})
}

// The libraries are built for old CPUs. These builds add what compilers use on others.
var spellingBuilds = map[string][]string{
	"sparc64":  {"-O0", "-O2 -mhard-quad-float", "-O3 -mcpu=niagara4", "-O3 -mcpu=m8"},
	"sparc":    {"-O2 -mcpu=v7", "-O2 -mcpu=leon3", "-O3 -mcpu=ultrasparc3"},
	"m68k":     {"-O0", "-Os -m68000", "-O2 -m68020 -ffast-math", "-O3 -m68040", "-O2 -m68060"},
	"mipsel":   {"-O0", "-O2 -mips2 -mfp32 -mdivide-breaks -mbranch-likely", "-O3 -ffast-math -mmadd4"},
	"mips64el": {"-O0", "-O2 -mips4 -mbranch-likely", "-O3 -ffast-math -mmadd4"},
	"s390x":    {"-O3 -march=z15"},
	"x86-64":   {"-O3 -march=haswell", "-O3 -march=skylake-avx512"},
	"arm":      {"-O0", "-Os", "-O2 -marm", "-O2 -mcpu=cortex-a7 -ffast-math", "-O2 -marm -march=armv8-a+simd"},
}

func TestSpellingOfCompiledCodeMatchesObjdump(t *testing.T) {
	abis := slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool { return spellingBuilds[abi.Arch] == nil })
	forEach(t, abis, func(t target) {
		var result spellings
		for _, flags := range spellingBuilds[t.Arch] {
			path := filepath.Join(t.TempDir(), "spelling.so")
			common := []string{"-shared", "-fPIC", "-nostdlib", "-fno-math-errno", "-o", path, "testdata/spelling.c"}
			t.tool("gcc", append(strings.Fields(flags), common...)...)
			result.compare(t, path)
		}
		goal := 0.9
		if hasOwnTables := strings.HasPrefix(t.Arch, "sparc") || t.Arch == "m68k" || t.isMIPS(); hasOwnTables {
			goal = 0.999 // objdump takes the bit for xcc into the number of a trap
		}
		result.require(t, 1000, goal)
	})
}

// spellings sorts instructions by how their spelling compares with objdump's.
type spellings struct {
	total, same, data int
	// others holds objdump's text for each of ours that differs.
	others          map[string]string
	lengths, places tally
}

func (s *spellings) compare(t target, path string) {
	if s.others == nil {
		s.others = map[string]string{}
	}
	file := t.open(path)
	cpu := t.cpu.Dialect(file.Machine)
	// Most instructions recur, and x/arch is slow. Without a target, the bytes alone decide the spelling.
	seen := map[string]arch.Spelling{}
	var ifThen uint8
	for _, want := range t.disassemble(path) {
		code := file.BytesAt(want.addr)
		got, isSeen := seen[string(code[:want.length])]
		if !isSeen || got.HasTarget || t.Arch == "arm" {
			got = cpu.Spell(code, want.addr, arch.Mode{InThumb: want.inThumb, IfThen: ifThen})
			seen[string(code[:want.length])] = got
		}
		// objdump joins fwait to the instruction after it. A pc can stand between the two, so they are listed apart.
		if got.Text == "fwait" && want.length > 1 {
			got = cpu.Spell(code[1:], want.addr+1, arch.Mode{})
			got.Len++
			got.Text = strings.Replace(got.Text, "fn", "f", 1)
		}
		// objdump reads m68k's switch tables as code, and takes some entries for other CPUs' instructions.
		mayBeTable := got.IsData && t.Arch == "m68k"
		s.lengths.compare(t, got.Len == want.length || mayBeTable, "%+v has the wrong length for %+v", got, want)
		s.count(t, got, want)
		ifThen = got.NextIfThen
	}
}

func (s *spellings) count(t target, got arch.Spelling, want listed) {
	s.total++
	switch {
	case got.IsData:
		s.data++
		return
	case got.Text == want.text:
		s.same++
	default:
		s.others[got.Text] = want.text
	}
	if got.HasTarget || want.targetInText {
		s.places.compare(t, got.HasTarget && slices.Contains(want.targets, got.Target), "%+v has the wrong target for %+v", got, want)
	}
}

func (s *spellings) require(t target, atLeast int, goal float64) {
	share := float64(s.same) / float64(s.total)
	t.Logf("of %d instructions, %d (%.3f%%) have objdump's text, %d have another and %d are data",
		s.total, s.same, 100*share, s.total-s.same-s.data, s.data)
	if s.total < atLeast || share < goal {
		t.Errorf("want at least %d instructions, and %g%% with objdump's text", atLeast, 100*goal)
	}
	s.lengths.require(t, "lengths", atLeast, 0)
	s.places.require(t, "targets", 10, 0)
	if len(s.others) > 0 {
		t.requireSameMeaning(s.others)
	}
}

// assemblerPreambles let the assembler take every instruction, and registers by name.
var assemblerPreambles = map[string]string{
	"s390x":   ".machine z15",
	"s390":    ".machine z15; .machinemode zarch",
	"aarch64": ".arch armv8.5-a+sve",
	"arm":     ".syntax unified; .arm",
}

// requireSameMeaning assembles each of our texts that is not objdump's. objdump must then print what it did at first.
func (t target) requireSameMeaning(others map[string]string) {
	texts := slices.Sorted(maps.Keys(others))
	source := filepath.Join(t.TempDir(), "others.s")
	t.check(os.WriteFile(source, []byte(assemblerPreambles[t.Arch]+"\n"+strings.Join(texts, "\n")+"\n"), 0o600))
	args := []string{"-c", "-o", source + ".o", source}
	if strings.HasPrefix(t.Arch, "ppc") {
		args = append(args, "-Wa,-mregnames,-many")
	}
	t.tool("gcc", args...)

	assembled := t.disassemble(source + ".o")
	if len(assembled) < len(texts) {
		t.Fatalf("%d texts made only %d instructions", len(texts), len(assembled))
	}
	var meanings tally
	for i, text := range texts {
		meanings.compare(t, assembled[i].text == others[text], "%q is %q, and not %q", text, assembled[i].text, others[text])
	}
	meanings.require(t, "other texts", 1, 0)
}
