//go:build linux || darwin || freebsd || netbsd || openbsd

package object

import "golang.org/x/sys/unix"

func releasePages(mapped []byte) {
	_ = unix.Madvise(mapped, unix.MADV_DONTNEED) // if that fails, they merely stay
}
