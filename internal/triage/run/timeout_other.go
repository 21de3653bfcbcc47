//go:build unix && !linux

package run

// dumpAll knows only the command's process group, where there is no /proc.
func (f *family) dumpAll(*watch) (wasRunning bool) {
	f.dumpGroup()
	return true
}
