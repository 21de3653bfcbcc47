//go:build integration

package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/format/debuginfo"
	"corestack/tools/guest"
)

// llvmPlace is llvm-symbolizer's answer for one address.
type llvmPlace struct {
	Symbol []struct {
		FunctionName, FileName string
		Line                   int
	}
}

func TestLinesMatchLLVM(t *testing.T) {
	forEachABI(t, func(t target) {
		builds := [][]string{{"-gdwarf-2"}, {"-gdwarf-3", "-gz=zlib-gnu"}, {"-gdwarf-4"}, {"-gdwarf-5", "-gz=zlib"}, {"-g", "-flto"}}
		if t.cpu.WordSize == 8 {
			builds = append(builds, []string{"-g", "-gdwarf64"})
		}
		var addresses tally
		exe := filepath.Join(t.TempDir(), "names")
		common := []string{"-O2", "-ffunction-sections", "-Wl,--gc-sections", "testdata/names.cc", "-o", exe}
		for _, flags := range builds {
			t.tool("g++", slices.Concat(flags, common)...)
			t.compareLines(exe, flags, &addresses)
		}
		if t.CPU == "x86_64" || t.Arch == "s390x" {
			for _, version := range []string{"-gdwarf-4", "-gdwarf-5"} {
				_, err := guest.Command("", "clang++", append(common, version, "--target="+t.CPU+"-linux-gnu")...)
				t.check(err)
				t.compareLines(exe, []string{"clang", version}, &addresses)
			}
		}
		addresses.require(t, "addresses", 3000, 0)
	})
}

func (t target) compareLines(exe string, build []string, addresses *tally) {
	file := t.open(exe)
	text := file.Section(".text")
	var addrs []uint64
	// Without DWARF llvm-symbolizer falls back on symbols, so those are taken away; it has no use for .zdebug either.
	plain := exe + ".plain"
	t.tool("objcopy", "--decompress-debug-sections", "--strip-all", "--keep-section=.debug_*", "--keep-section=.zdebug_*", exe, plain)
	args := []string{"--output-style=JSON", "--no-demangle", "--obj", plain}
	for addr := text.Addr; addr < text.Addr+text.Size; addr += 4 {
		addrs, args = append(addrs, addr), append(args, fmt.Sprintf("%#x", addr))
	}
	output, err := guest.Command("", "llvm-symbolizer", args...)
	t.check(err)
	var wanted []llvmPlace
	t.check(json.Unmarshal([]byte(output), &wanted))

	places, err := debuginfo.New(file, debuginfo.Companions{}).Resolve(addrs)
	t.check(err)
	for i, place := range places {
		if wanted[i].Symbol[0].FunctionName == "" {
			continue
		}
		var want, got []string
		for _, call := range wanted[i].Symbol {
			want = append(want, fmt.Sprintf("%s %s:%d", call.FunctionName, path.Clean(call.FileName), call.Line))
		}
		for depth, call := range place.Calls {
			name := cmp.Or(call.LinkageName, call.Name)
			// LLVM does not qualify a name that has no mangled form.
			if symbol := wanted[i].Symbol; depth < len(symbol) && strings.HasSuffix(name, "::"+symbol[depth].FunctionName) {
				name = symbol[depth].FunctionName
			}
			got = append(got, fmt.Sprintf("%s %s:%d", name, path.Clean(path.Join(call.Directory, call.File)), call.Line))
		}
		addresses.compare(t, slices.Equal(got, want), "%v at %#x:\n got %q\nwant %q", build, addrs[i], got, want)
	}
}
