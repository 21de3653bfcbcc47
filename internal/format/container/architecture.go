package container

import (
	"debug/elf"
	"slices"
	"strings"
)

// Architecture is the one that a package is for, as Debian or rpm spells it.
type Architecture string

// family is the CPUs whose files one package may hold together, as libc6-i386 for amd64 does.
type family struct {
	// prefixes start the names of its architectures.
	prefixes []string
	machines []elf.Machine
}

var families = []family{
	{[]string{"amd64", "x86_64", "x32", "i386", "i486", "i586", "i686"}, []elf.Machine{elf.EM_386, elf.EM_X86_64}},
	{[]string{"arm", "aarch64"}, []elf.Machine{elf.EM_ARM, elf.EM_AARCH64}},
	{[]string{"ppc", "powerpc"}, []elf.Machine{elf.EM_PPC, elf.EM_PPC64}},
	{[]string{"sparc"}, []elf.Machine{elf.EM_SPARC, elf.EM_SPARC32PLUS, elf.EM_SPARCV9}},
	{[]string{"s390"}, []elf.Machine{elf.EM_S390}},
	{[]string{"riscv"}, []elf.Machine{elf.EM_RISCV}},
	{[]string{"m68k"}, []elf.Machine{elf.EM_68K}},
	{[]string{"mips"}, []elf.Machine{elf.EM_MIPS}},
	{[]string{"loong"}, []elf.Machine{elf.EM_LOONGARCH}},
	{[]string{"alpha"}, []elf.Machine{elf.EM_ALPHA}},
	{[]string{"hppa"}, []elf.Machine{elf.EM_PARISC}},
	{[]string{"sh4"}, []elf.Machine{elf.EM_SH}},
	{[]string{"src", "nosrc"}, nil},
}

// Excludes reports whether the package is known to hold no file for these machines.
func (a Architecture) Excludes(machines []elf.Machine) bool {
	for _, f := range families {
		if slices.ContainsFunc(f.prefixes, func(prefix string) bool { return strings.HasPrefix(string(a), prefix) }) {
			return !slices.ContainsFunc(machines, func(machine elf.Machine) bool { return slices.Contains(f.machines, machine) })
		}
	}
	return false
}

// IsIndependent reports whether the package is for any CPU. Few such hold programs, though the libraries for a cross compiler do.
func (a Architecture) IsIndependent() bool { return a == "all" || a == "noarch" }
