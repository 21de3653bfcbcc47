package crash

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"corestack/internal/report"
)

// emulatorWarnings tells of the core that the host writes when qemu-user passes on its guest's fatal signal.
func emulatorWarnings(dump report.Dump, corePath string) []report.Warning {
	name := path.Base(dump.Executable)
	const cpus = `aarch64|alpha|arm|hexagon|hppa|i386|loongarch|m68k|microblaze|mips|or1k|ppc|riscv|s390x|sh4|sparc|x86_64|xtensa`
	if !strings.HasPrefix(name, "qemu-") || !regexp.MustCompile(`^qemu-(`+cpus+`)`).MatchString(name) {
		return nil
	}
	suffix := fmt.Sprintf("_%d.core", dump.PID)
	guest := "qemu_PROGRAM_TIME" + suffix + " in the directory where it ran; qemu writes none for some CPUs"
	beside, _ := os.ReadDir(filepath.Dir(corePath)) // without a listing, the pattern has to do
	for _, entry := range beside {
		if strings.HasPrefix(entry.Name(), "qemu_") && strings.HasSuffix(entry.Name(), suffix) {
			guest = filepath.Join(filepath.Dir(corePath), entry.Name())
		}
	}
	return []report.Warning{report.EmulatorCore.Warn("this is the core of the emulator %s, not of the program that it ran; that core is %s", name, guest)}
}
