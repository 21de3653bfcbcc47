// Package disk is how this machine's files are opened when a stranger may have chosen the path, and written when the run may end at any time.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Why a path is not opened.
var (
	ErrDirectory  = errors.New("it is a directory")
	ErrNotRegular = errors.New("not a regular file")
)

// OpenRegular opens only what is stored: a FIFO would block, and a device may act when it is opened or read. Errors do not repeat the path.
func OpenRegular(path string) (*os.File, fs.FileInfo, error) {
	if _, err := regular(os.Stat(path)); err != nil {
		return nil, nil, err
	}
	if isKernelFile(path) {
		return nil, nil, ErrNotRegular
	}
	// It may have been replaced meanwhile.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	info, err := regular(file.Stat())
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

func regular(info fs.FileInfo, err error) (fs.FileInfo, error) {
	switch {
	case err != nil:
		return nil, errors.Unwrap(err)
	case info.IsDir():
		return nil, ErrDirectory
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	}
	return info, nil
}
