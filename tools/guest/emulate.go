package guest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Emulate runs a program under qemu-user until it crashes, and returns the path of the core that qemu wrote into dir.
func (a ABI) Emulate(dir string, arguments ...string) (string, error) {
	// The filter keeps the memory out of the core that qemu then leaves of itself.
	const run = `ulimit -c unlimited && echo 0 >/proc/self/coredump_filter && exec env -i "$@"`
	_, died := Command(dir, "sh", slices.Concat([]string{"-c", run, "sh", a.Emulator}, arguments)...)
	cores, err := filepath.Glob(filepath.Join(dir, "qemu_*.core"))
	if err != nil || len(cores) != 1 {
		return "", fmt.Errorf("%s left %d cores: %w", a.Emulator, len(cores), died)
	}
	return cores[0], os.Chmod(cores[0], 0o644)
}
