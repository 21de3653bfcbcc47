package disk

import (
	"slices"

	"golang.org/x/sys/unix"
)

// isKernelFile spots those that pass for regular, such as /proc/kmsg or a PCI device's memory under /sys.
func isKernelFile(path string) bool {
	var system unix.Statfs_t
	return unix.Statfs(path, &system) == nil &&
		slices.Contains([]int64{unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.DEBUGFS_MAGIC, unix.TRACEFS_MAGIC}, int64(system.Type)) //nolint:unconvert // its type differs by CPU
}
