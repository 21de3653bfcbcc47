// Package all lists the supported CPUs.
package all

import (
	"debug/elf"
	"strconv"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/arch/arm"
	"corestack/internal/arch/arm64"
	"corestack/internal/arch/m68k"
	"corestack/internal/arch/mips"
	"corestack/internal/arch/ppc"
	"corestack/internal/arch/riscv"
	"corestack/internal/arch/s390"
	"corestack/internal/arch/sparc"
	"corestack/internal/arch/vax"
	"corestack/internal/arch/x86"
	"corestack/internal/memory"
)

// Arches holds every supported CPU.
var Arches = []*arch.Arch{
	sparc.V9, sparc.V8, s390.Z64, s390.ESA31, m68k.M68k, vax.VAX,
	x86.AMD64, x86.X32, x86.I386, arm64.AArch64, arm.ARM, ppc.PPC64LE, ppc.PPC64, ppc.PPC, riscv.RV64,
	mips.MIPS, mips.MIPSEL, mips.MIPS64, mips.MIPS64EL,
}

// The CPU that z/OS runs on: as a whole, and as a program below the bar uses it.
var (
	ZOS   = s390.Z64
	ZOS31 = s390.ESA31
)

// Find returns the CPU of an ELF file.
func Find(machine elf.Machine, layout memory.Layout) *arch.Arch {
	for _, cpu := range Arches {
		if cpu.Runs(machine, layout) {
			return cpu
		}
	}
	return Unsupported(machine, layout)
}

// Unsupported returns a CPU of which no registers or instructions are known.
func Unsupported(machine elf.Machine, layout memory.Layout) *arch.Arch {
	name := strings.ToLower(strings.TrimPrefix(machine.String(), "EM_"))
	if !strings.HasPrefix(machine.String(), "EM_") || strings.Contains(name, "+") {
		name = "machine" + strconv.Itoa(int(machine))
	}
	// These keep it from being taken for a supported CPU of the same machine.
	name += "-" + strconv.Itoa(8*layout.WordSize) + [...]string{memory.LittleEndian: "le", memory.BigEndian: "be"}[layout.Order]
	return &arch.Arch{
		Name: arch.Name(name), Layout: layout, Machines: []elf.Machine{machine}, AddressMask: layout.WordMask(),
		Ports: map[arch.OS]arch.Port{arch.Linux: {LinuxQuirks: linuxQuirks(machine)}},
	}
}

// linuxQuirks knows the ports that kept another system's numbering.
func linuxQuirks(machine elf.Machine) (quirks arch.LinuxQuirks) {
	switch machine {
	case elf.EM_MIPS:
		o32 := mips.MIPS.Ports[arch.Linux]
		quirks.Signals = o32.Signals
		quirks.CodeBeforeErrno = o32.CodeBeforeErrno
	case elf.EM_ALPHA:
		quirks.Signals = &arch.BSDSignals
	case elf.EM_PARISC:
		quirks.Signals = &arch.SignalNames{3: "SIGQUIT", arch.SIGILL, arch.SIGTRAP, "SIGABRT", 8: arch.SIGFPE, 10: arch.SIGBUS, arch.SIGSEGV, 31: "SIGSYS"}
	}
	return quirks
}
