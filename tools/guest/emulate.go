package guest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Emulate runs a program under qemu-user until it crashes, and returns the path of the core that qemu wrote into dir.
func (a ABI) Emulate(dir string, arguments ...string) (string, error) {
	// The filter keeps the memory out of the core that qemu then leaves of itself.
	// The timeout is for a fault that sends qemu itself into a loop.
	const run = `ulimit -c unlimited && echo 0 >/proc/self/coredump_filter && exec timeout -s KILL 60 env -i "$@"`
	// With the environment, env also drops the PATH.
	emulator, err := exec.LookPath(a.Emulator)
	if err != nil {
		return "", err
	}
	_, died := Command(dir, "sh", slices.Concat([]string{"-c", run, "sh", emulator}, arguments)...)
	cores, err := filepath.Glob(filepath.Join(dir, "qemu_*.core"))
	if err != nil || len(cores) != 1 {
		return "", fmt.Errorf("%s left %d cores: %w", a.Emulator, len(cores), died)
	}
	return cores[0], os.Chmod(cores[0], 0o644)
}
