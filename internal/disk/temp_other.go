//go:build !windows

package disk

import (
	"errors"
	"os"
)

// CreateTemp returns a file that has no name, and so is gone however the process ends.
func CreateTemp() (*os.File, error) {
	file, err := os.CreateTemp("", "corestack-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
