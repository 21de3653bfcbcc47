package elf

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"corestack/internal/report"
)

// IsEmulator reports whether a program is qemu-user, by a name such as qemu-sparc64, qemu-ppc64le or qemu-arm-static.
func IsEmulator(executable string) bool {
	name := path.Base(executable)
	const cpus = `aarch64|alpha|arm|hexagon|hppa|i386|loongarch|m68k|microblaze|mips|or1k|ppc|riscv|s390x|sh4|sparc|x86_64|xtensa`
	return strings.HasPrefix(name, "qemu-") && regexp.MustCompile(`^qemu-(`+cpus+`)\w*(-static)?$`).MatchString(name)
}

// GuestCore returns the core of the program that qemu-user ran, if the one at corePath is qemu's own and that lies beside it.
func GuestCore(dump report.Dump, corePath string) string {
	if !IsEmulator(dump.Executable) {
		return ""
	}
	beside, _ := os.ReadDir(filepath.Dir(corePath)) // without a listing, there is none to name
	for _, entry := range beside {
		if strings.HasPrefix(entry.Name(), "qemu_") && strings.Contains(entry.Name(), fmt.Sprintf("_%d.core", dump.PID)) {
			return filepath.Join(filepath.Dir(corePath), entry.Name())
		}
	}
	return ""
}

// emulatorWarnings tells of the core that the host writes when qemu-user passes on its guest's fatal signal.
func emulatorWarnings(dump report.Dump, corePath string) []report.Warning {
	if !IsEmulator(dump.Executable) {
		return nil
	}
	guest := cmp.Or(GuestCore(dump, corePath), fmt.Sprintf("qemu_PROGRAM_TIME_%d.core in the directory where it ran; qemu writes none for some CPUs", dump.PID))
	return []report.Warning{report.EmulatorCore.Warn("this is the core of the emulator %s, not of the program that it ran; that core is %s", path.Base(dump.Executable), guest)}
}
