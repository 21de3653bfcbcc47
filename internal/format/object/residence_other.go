//go:build !(linux || darwin || freebsd || netbsd || openbsd)

package object

func releasePages([]byte) {}
