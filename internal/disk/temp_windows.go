package disk

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// CreateTemp returns a file that the system removes however the process ends.
func CreateTemp() (*os.File, error) {
	return os.OpenFile(filepath.Join(os.TempDir(), "corestack-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
