//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"corestack/internal/disk"
	"corestack/internal/format/object"
	"corestack/internal/memory"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

const elfV1Root = "/usr/powerpc64-linux-gnu"

// onELFv1 runs a test with the toolchain of big-endian ppc64, whose functions have descriptors.
func onELFv1(t *testing.T, test func(target)) {
	forEach(t, slices.DeleteFunc(slices.Clone(guest.OptionalABIs), func(abi guest.ABI) bool { return abi.Arch != "ppc64" }), test)
}

func (t target) buildDescriptors(flags string) string {
	exe := filepath.Join(t.TempDir(), "app")
	t.tool("gcc", append(strings.Fields(flags), "-Wl,--build-id", "testdata/descriptors.c", "-o", exe)...)
	return exe
}

func (t target) crashDescriptors(exe, way string) string {
	return t.crashEmulated("-s", "262144", "-L", elfV1Root, exe, way)
}

func descriptorsFiles(exe string) module.Options {
	return module.Options{Exe: exe, Sysroot: disk.Root(elfV1Root)}
}

func (t target) expectDescribedStack(what, core, exe string) {
	t.Helper()
	thread := t.backtrace(core, descriptorsFiles(exe)).Threads[0]
	var names []string
	for _, frame := range thread.Frames {
		names = append(names, frame.Function)
	}
	got := strings.Join(names, " ")
	if !strings.HasPrefix(got, "leaf middle main ") || !strings.HasSuffix(got, " __libc_start_main") || thread.Stop != report.Outermost {
		t.Errorf("%s: the stack is %q, and ends at %s", what, got, thread.Stop)
	}
}

func TestDescriptorsOfEachKindOfBuild(t *testing.T) {
	onELFv1(t, func(t target) {
		for _, flags := range []string{"-O2 -fno-pie -no-pie", "-O2 -fPIE -pie", "-Os -static", "-O0 -mtraceback=full", "-O2 -mcall-aixdesc", "-O2 -fuse-ld=gold"} {
			exe := t.buildDescriptors(flags)
			t.expectDescribedStack(flags, t.crashDescriptors(exe, "read"), exe)
		}
	})
}

func TestDescriptorsThatTheSymbolsFileLacks(t *testing.T) {
	onELFv1(t, func(t target) {
		exe := t.buildDescriptors("-O2 -fPIE -pie")
		core := t.crashDescriptors(exe, "read")

		blank := filepath.Join(t.TempDir(), "app")
		file := t.open(exe)
		opd := file.Section(".opd")
		data := slices.Clone(file.Data)
		clear(data[fileOffset(file, opd.Addr):][:opd.Size])
		fixture.Write(t, data, blank)
		t.expectDescribedStack("with only relocations", core, blank)

		debug := exe + ".debug"
		t.tool("objcopy", "--only-keep-debug", exe, debug)
		t.tool("strip", exe)
		t.expectDescribedStack("with a debug file", core, exe)

		_, err := guest.Command("", "xz", debug)
		t.check(err)
		t.tool("objcopy", "--add-section", ".gnu_debugdata="+debug+".xz", exe)
		t.check(os.Remove(debug + ".xz"))
		t.expectDescribedStack("with MiniDebugInfo", core, exe)
	})
}

func TestDescriptorsOfALibraryInMemory(t *testing.T) {
	const bias = 0x7fff_8000_0000
	onELFv1(t, func(t target) {
		path := t.library("libm.so.6")
		file := t.open(path)
		last := file.Loads[len(file.Loads)-1]
		image := make([]byte, last.Vaddr+last.Memsz)
		for _, load := range file.Loads {
			copy(image[load.Vaddr:], file.BytesAt(load.Vaddr))
		}
		const descriptorSize = 24
		opd := file.Section(".opd")
		for descriptor := range slices.Chunk(image[opd.Addr:][:opd.Size], descriptorSize) {
			file.Order.Standard().PutUint64(descriptor, file.Word(descriptor, 0)+bias)
		}
		loaded, err := object.Loaded(memory.Block{Start: bias, Data: image}, bias, image[:4096])
		t.check(err)

		var functions tally
		for _, label := range regexp.MustCompile(`(?m)^(\w+) <\.(\w+)(@.*)?>:`).FindAllStringSubmatch(t.tool("objdump", "-d", path), -1) {
			if isSection := label[2] == "init" || label[2] == "fini"; isSection {
				continue
			}
			start := t.hex(label[1])
			symbols := loaded.Symbols().AllAt(start)
			isListed := slices.ContainsFunc(symbols, func(symbol object.Symbol) bool { return symbol.Name == label[2] && symbol.Start == start })
			functions.compare(t, isListed, "%s gives %v", label[0], symbols)
		}
		functions.require(t, "functions", 300, 0)
	})
}

func TestPointersToDescriptors(t *testing.T) {
	onELFv1(t, func(t target) {
		exe := t.buildDescriptors("-O0 -g -fPIE -pie")
		wants := []wantedValue{
			{expression: "callback", value: "ADDRESS <leaf>"}, {expression: "imported", value: "ADDRESS <puts>"}, {expression: "depth", value: "2"},
		}
		for i, got := range t.printIn("middle", t.crashDescriptors(exe, "read"), descriptorsFiles(exe), wants) {
			if !wants[i].isMetBy(got) {
				t.Errorf("%s is %+v, want %s", wants[i].expression, got, wants[i].value)
			}
		}
	})
}

// Other CPUs jump to a bad pointer. The same bug must have the same kind here, where its descriptor cannot be read.
func TestCallsThroughBadDescriptors(t *testing.T) {
	onELFv1(t, func(t target) {
		for _, level := range []string{"-O0", "-O2"} {
			exe := t.buildDescriptors(level)
			for way, want := range map[string]string{"null": "bad-call 0x0", "wild": "bad-call 0x5eed0120", "object": "null-dereference 0x0"} {
				crash := t.backtrace(t.crashDescriptors(exe, way), descriptorsFiles(exe)).Crash
				if got := fmt.Sprint(crash.Kind, " ", crash.Address); got != want {
					t.Errorf("%s %s: got %s, want %s", level, way, got, want)
				}
			}
		}
	})
}
