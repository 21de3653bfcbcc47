//go:build !linux

package disk

func isKernelFile(string) bool { return false }
