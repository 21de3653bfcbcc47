// Mkcores makes testdata/cores again. Run it with `make cores`.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"corestack/tools/guest"
)

const (
	coresDir = "testdata/cores"
	// stackLimit keeps the cores small: the kernel dumps all the stack that a process may use, up to 128 KiB.
	stackLimit = 24 << 10
	// A small page size keeps SPARC files from being padded to a megabyte.
	commonFlags = "-O2 -nostdlib -ffreestanding -fno-stack-protector -fno-optimize-sibling-calls -fno-reorder-functions " +
		"-Wl,--build-id,-z,max-page-size=8192,-z,noseparate-code,-z,noexecstack,-z,norelro"
	fixedAddress = " -static -fno-pie -no-pie"
	noUnwinding  = " -fno-asynchronous-unwind-tables -fno-unwind-tables"
)

// program is one executable and its core.
type program struct {
	name, source, flags string
	// finish holds binutils commands to run on it, in its directory.
	finish []string
}

// mipsPrograms have no position-independent one, since only a dynamic linker would fill in its GOT.
func mipsPrograms() (programs []program) {
	for _, name := range []string{"orders", "hook", "recursion", "threads", "trap", "slot"} {
		programs = append(programs, program{name: name, source: name + ".c", flags: "-g" + fixedAddress})
	}
	return append(programs, program{
		name: "chain", source: "chain.c", flags: noUnwinding + fixedAddress, finish: []string{"strip chain -o chain.stripped"},
	})
}

func programsFor(abi guest.ABI) []program {
	if strings.HasPrefix(abi.CPU, "mips") {
		return mipsPrograms()
	}
	chainFlags, overflowFlags := " -fno-omit-frame-pointer", ""
	var extra []program
	switch abi.CPU {
	case "aarch64":
		chainFlags += " -mbranch-protection=pac-ret"
		extra = append(extra, program{name: "signed", source: "orders.c", flags: "-g -mbranch-protection=pac-ret" + fixedAddress})
	case "s390x":
		chainFlags = " -mbackchain"
		extra = append(extra, program{
			name: "packed", source: "chain.c", flags: "-mbackchain -mpacked-stack -msoft-float" + noUnwinding + fixedAddress,
			finish: []string{"strip packed -o packed.stripped"},
		}, program{name: "deadlock", source: "deadlock.c", flags: "-g" + fixedAddress})
	case "sparc64":
		// Without a probe the kernel loses the pc; see "unprobed".
		overflowFlags = " -fstack-check"
		extra = append(extra, program{name: "unprobed", source: "recursion.c", flags: "-g" + fixedAddress})
	}
	if abi.Arch == "sparc" {
		chainFlags += " -mcpu=v8" // the others are V8+
	}
	return append(extra,
		program{name: "orders", source: "orders.c", flags: "-gdwarf-5" + fixedAddress},
		program{name: "hook", source: "hook.c", flags: "-gdwarf-4" + fixedAddress},
		program{name: "recursion", source: "recursion.c", flags: "-gdwarf-3" + overflowFlags + fixedAddress},
		program{name: "threads", source: "threads.c", flags: "-gdwarf-2 -fno-omit-frame-pointer" + fixedAddress},
		program{name: "trap", source: "trap.c", flags: "-g -Wl,--build-id=none" + fixedAddress},
		program{
			name: "chain", source: "chain.c", flags: chainFlags + noUnwinding + fixedAddress,
			finish: []string{"strip chain -o chain.stripped"},
		},
		program{
			name: "cache", source: "cache.cc", flags: "-g -fno-exceptions -fpie -pie -Wl,--no-dynamic-linker",
			finish: []string{
				"objcopy --only-keep-debug --compress-debug-sections=zlib cache cache.debug",
				"objcopy --strip-all --add-gnu-debuglink=cache.debug cache",
			},
		},
	)
}

func emulatedPrograms(abi guest.ABI) []program {
	programs := []program{
		{name: "orders", source: "orders.c", flags: "-g" + fixedAddress},
		{name: "hook", source: "hook.c", flags: "-g" + fixedAddress},
	}
	chainFlags := "-fno-omit-frame-pointer"
	if abi.Arch == "arm" {
		chainFlags += " -marm"
		programs = append(programs, program{name: "exidx", source: "chain.c", flags: "-funwind-tables" + fixedAddress})
		programs = append(programs, program{
			name: "thumb", source: "chain.c", flags: "-mthumb" + noUnwinding + fixedAddress, finish: []string{"strip thumb -o thumb.stripped"},
		})
	}
	return append(programs, program{name: "chain", source: "chain.c", flags: chainFlags + noUnwinding + fixedAddress})
}

func emulate(abi guest.ABI, dir string, paths []string) (cores [][]byte, err error) {
	for _, program := range paths {
		path, err := abi.Emulate(dir, "-s", strconv.Itoa(stackLimit), "./"+filepath.Base(program))
		if err != nil {
			return nil, err
		}
		core, err := os.ReadFile(path)
		if err = errors.Join(err, os.Remove(path), os.RemoveAll(filepath.Join(dir, "core"))); err != nil {
			return nil, err
		}
		cores = append(cores, core)
	}
	return cores, nil
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: mkcores KERNELS_DIR [ABI...]")
	}
	for _, abi := range slices.Concat(guest.ABIs, guest.OptionalABIs, guest.EmulatedABIs) {
		if wanted := os.Args[2:]; len(wanted) > 0 && !slices.Contains(wanted, abi.Arch) {
			continue
		}
		log.Println(abi.Arch)
		if err := makeCores(abi, os.Args[1]); err != nil {
			log.Fatal(err)
		}
	}
}

func makeCores(abi guest.ABI, kernels string) (err error) {
	root, err := os.MkdirTemp("", "mkcores")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(root)) }()
	built := filepath.Join(root, "srv", "app")
	if err := os.MkdirAll(built, 0o755); err != nil {
		return err
	}
	programs, crash := programsFor(abi), guest.Machine{ABI: abi, Kernels: kernels, Init: "testdata/guest/init.c", Root: root, StackLimit: stackLimit}.Crash
	if slices.ContainsFunc(guest.EmulatedABIs, func(other guest.ABI) bool { return other.Arch == abi.Arch }) {
		programs, crash = emulatedPrograms(abi), func(paths []string) ([][]byte, error) { return emulate(abi, built, paths) }
	}
	var paths []string
	for _, p := range programs {
		if err := build(abi, p, built); err != nil {
			return err
		}
		paths = append(paths, "/srv/app/"+p.name)
	}
	cores, err := crash(paths)
	if err != nil {
		return err
	}
	for i, core := range cores {
		if err := os.WriteFile(filepath.Join(built, programs[i].name+".core"), core, 0o644); err != nil {
			return err
		}
	}
	out := filepath.Join(coresDir, abi.Arch)
	return errors.Join(os.RemoveAll(out), os.CopyFS(out, os.DirFS(built)))
}

func build(abi guest.ABI, p program, dir string) error {
	project, err := filepath.Abs(coresDir)
	if err != nil {
		return err
	}
	args := slices.Concat(strings.Fields(commonFlags), strings.Fields(p.flags),
		[]string{"-ffile-prefix-map=" + project + "=/build", "-o", filepath.Join(dir, p.name), "src/" + p.source})
	if strings.HasPrefix(abi.CPU, "ppc64") {
		args = append(args, "-Wl,-z,max-page-size=65536")
	}
	if strings.HasPrefix(abi.CPU, "mips") {
		args = append(args, "-Wl,--entry=_start")
	}
	if _, err := abi.Tool(project, "gcc", args...); err != nil {
		return err
	}
	for _, command := range p.finish {
		words := strings.Fields(command)
		if _, err := abi.Tool(dir, words[0], words[1:]...); err != nil {
			return err
		}
	}
	return nil
}
