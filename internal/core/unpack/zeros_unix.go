//go:build unix

package unpack

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// releaseZeros returns the whole pages among some zeros to the system, which gives zeros again if they are read.
func releaseZeros(zeros []byte) {
	pageSize := os.Getpagesize()
	address := uintptr(unsafe.Pointer(unsafe.SliceData(zeros)))
	first := int(-address % uintptr(pageSize))
	if size := (len(zeros) - first) / pageSize * pageSize; size > 0 {
		_ = unix.Madvise(zeros[first:first+size], unix.MADV_DONTNEED) // it only saves memory
	}
}
