// Package guest builds programs with Debian's cross compilers and crashes them
// under real Linux kernels in QEMU, or under qemu-user. It makes the cores in testdata/cores and
// those of the integration tests, and is no part of corestack itself.
package guest

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// ABI is one kind of program, and the machine that runs it.
type ABI struct {
	// Arch is the CPU as reports spell it.
	Arch string
	// CPU names the kernel and the toolchain.
	CPU string
	// Emulator is the qemu-user that runs it, if there is one.
	Emulator string
	// Flags select the ABI in the compiler.
	Flags []string
	// Loader is the path of the dynamic linker.
	Loader string

	// kernel is set where that is not the CPU's own.
	kernel, machine, console string
}

const (
	sun4u   = "sparc64 -M sun4u -vga none"
	malta   = "mips64 -M malta -cpu MIPS64R2-generic"
	pseries = "ppc64 -M pseries,x-vof=on -cpu power9"
	ccw     = "s390x -M s390-ccw-virtio"
)

// ABIs are those that have a kernel.
var ABIs = []ABI{
	{Arch: "sparc64", CPU: "sparc64", Emulator: "qemu-sparc64", Loader: "/lib64/ld-linux.so.2", machine: sun4u, console: "ttyS0"},
	{Arch: "sparc", CPU: "sparc64", Emulator: "qemu-sparc32plus", Flags: []string{"-m32"}, Loader: "/lib/ld-linux.so.2", machine: sun4u, console: "ttyS0"},
	{Arch: "s390x", CPU: "s390x", Emulator: "qemu-s390x", Loader: "/lib/ld64.so.1", machine: ccw, console: "ttysclp0"},
	{Arch: "s390", CPU: "s390x", Flags: []string{"-m31"}, Loader: "/lib/ld.so.1", machine: ccw, console: "ttysclp0"},
	{Arch: "m68k", CPU: "m68k", Emulator: "qemu-m68k", Loader: "/lib/ld.so.1", machine: "m68k -M virt -cpu m68040", console: "ttyGF0"},
	{Arch: "x86-64", CPU: "x86_64", Emulator: "qemu-x86_64", Loader: "/lib64/ld-linux-x86-64.so.2", machine: "x86_64 -M pc -cpu Nehalem", console: "ttyS0"},
	{
		Arch: "aarch64", CPU: "aarch64", Emulator: "qemu-aarch64", Loader: "/lib/ld-linux-aarch64.so.1",
		machine: "aarch64 -M virt -cpu max,pauth-impdef=on", console: "ttyAMA0",
	},
	{Arch: "riscv64", CPU: "riscv64", Emulator: "qemu-riscv64", Loader: "/lib/ld-linux-riscv64-lp64d.so.1", machine: "riscv64 -M virt", console: "ttyS0"},
	{Arch: "ppc64le", CPU: "ppc64le", Emulator: "qemu-ppc64le", Loader: "/lib64/ld64.so.2", machine: pseries, console: "hvc0"},
}

// OptionalABIs have a kernel too, and test cores from it. To keep CI short, the integration tests run them only on request.
var OptionalABIs = []ABI{
	{Arch: "mips", CPU: "mips", Emulator: "qemu-mips", Loader: "/lib/ld.so.1", kernel: "mips64", machine: malta, console: "ttyS0"},
	{Arch: "mips64", CPU: "mips64", Emulator: "qemu-mips64", Loader: "/lib64/ld.so.1", machine: malta, console: "ttyS0"},
	{Arch: "ppc64", CPU: "ppc64", Emulator: "qemu-ppc64", Loader: "/lib64/ld64.so.1", machine: pseries, console: "hvc0"},
}

// EmulatedABIs run only under qemu-user.
var EmulatedABIs = []ABI{
	{Arch: "i386", CPU: "i686", Emulator: "qemu-i386", Loader: "/lib/ld-linux.so.2"},
	{Arch: "arm", CPU: "arm", Emulator: "qemu-arm", Loader: "/lib/ld-linux-armhf.so.3"},
	{Arch: "ppc", CPU: "ppc", Emulator: "qemu-ppc", Loader: "/lib/ld.so.1"},
	{Arch: "mipsel", CPU: "mipsel", Emulator: "qemu-mipsel", Loader: "/lib/ld.so.1"},
	{Arch: "mips64el", CPU: "mips64el", Emulator: "qemu-mips64el", Loader: "/lib64/ld.so.1"},
}

// Triplet is Debian's name for the toolchain.
func (a ABI) Triplet() string {
	if a.CPU == "arm" {
		return "arm-linux-gnueabihf"
	}
	if strings.HasPrefix(a.CPU, "mips64") {
		return a.CPU + "-linux-gnuabi64"
	}
	return strings.Replace(a.CPU, "ppc", "powerpc", 1) + "-linux-gnu"
}

// Tool runs one of the ABI's binutils or compilers in dir, and returns its output.
func (a ABI) Tool(dir, tool string, args ...string) (string, error) {
	if tool == "gcc" || tool == "g++" {
		args = slices.Concat(a.Flags, args)
	}
	return Command(dir, a.Triplet()+"-"+tool, args...)
}

// Command runs a program in dir, and returns its output.
func Command(dir, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(output), nil
}
