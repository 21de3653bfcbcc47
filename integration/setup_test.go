//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/format/object"
	"corestack/tools/guest"
)

// target is an ABI under test.
type target struct {
	guest.ABI
	*testing.T
	cpu *arch.Arch
}

// kernelABIs are those that have a kernel. ALL_ABIS=1 adds the optional ones.
func kernelABIs() []guest.ABI {
	if os.Getenv("ALL_ABIS") != "" {
		return slices.Concat(guest.ABIs, guest.OptionalABIs)
	}
	return guest.ABIs
}

// slowTestABIs are for the tests that take long on each. Of MIPS they have only one, unless ALL_ABIS is set.
func slowTestABIs() []guest.ABI {
	return slices.DeleteFunc(everyABI(), func(abi guest.ABI) bool { return abi.Arch == "mips64el" && os.Getenv("ALL_ABIS") == "" })
}

func forEachABI(t *testing.T, test func(target)) { forEach(t, kernelABIs(), test) }

func forEach(t *testing.T, abis []guest.ABI, test func(target)) {
	for _, abi := range abis {
		t.Run(abi.Arch, func(t *testing.T) {
			t.Parallel()
			i := slices.IndexFunc(all.Arches, func(cpu *arch.Arch) bool { return string(cpu.Name) == abi.Arch })
			test(target{ABI: abi, T: t, cpu: all.Arches[i]})
		})
	}
}

func (t target) isMIPS() bool { return strings.HasPrefix(t.Arch, "mips") }

func (t target) isPOWER64() bool { return strings.HasPrefix(t.Arch, "ppc64") }

func (t target) check(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t target) tool(tool string, args ...string) string {
	t.Helper()
	output, err := t.Tool("", tool, args...)
	t.check(err)
	return output
}

// library returns the path of one of the toolchain's libraries.
func (t target) library(name string) string {
	t.Helper()
	path, err := filepath.EvalSymlinks(strings.TrimSpace(t.tool("gcc", "-print-file-name="+name)))
	t.check(err)
	return path
}

// loader returns the path of the toolchain's dynamic linker.
func (t target) loader() string {
	loader := t.library("libc.so.6")
	// Debian puts the sparc64 loader apart from its libc.
	candidates, err := filepath.Glob(filepath.Join(filepath.Dir(loader), "..", "lib64", filepath.Base(t.Loader)))
	t.check(err)
	if loader = filepath.Join(filepath.Dir(loader), filepath.Base(t.Loader)); t.cpu.WordSize == 8 && len(candidates) > 0 {
		loader = candidates[0]
	}
	return loader
}

func (t target) open(path string) *object.File {
	t.Helper()
	file, err := object.Open(path)
	t.check(err)
	t.Cleanup(file.Close)
	return file
}

func (t target) hex(text string) uint64 {
	t.Helper()
	value, err := strconv.ParseUint(strings.TrimPrefix(text, "0x"), 16, 64)
	t.check(err)
	return value
}

// tally counts comparisons, and shows only the first few that fail.
type tally struct{ total, wrong int }

func (c *tally) compare(t target, ok bool, format string, args ...any) {
	t.Helper()
	if c.total++; !ok {
		if c.wrong++; c.wrong <= 10 {
			t.Logf(format, args...)
		}
	}
}

// require fails unless there were enough comparisons, and few enough were wrong.
func (c *tally) require(t target, what string, atLeast int, wrongShare float64) {
	t.Helper()
	t.Logf("%d %s, %d wrong", c.total, what, c.wrong)
	if c.total < atLeast || float64(c.wrong) > wrongShare*float64(c.total) {
		t.Errorf("want at least %d %s, and at most %g%% wrong", atLeast, what, 100*wrongShare)
	}
}
