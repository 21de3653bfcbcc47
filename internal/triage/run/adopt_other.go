//go:build unix && !linux

package run

import "syscall"

func adoptOrphans(*syscall.SysProcAttr) (stop func()) { return func() {} }
