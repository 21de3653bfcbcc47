package bundle

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"
)

// Source is a file to put in a bundle.
type Source struct {
	File
	// Path is as reports show it, and Origin the file on this machine that it is, or lies in.
	Path, Origin string
	Data         []byte
}

// Write writes a bundle. The same input gives the same bytes.
func Write(w io.Writer, manifest Manifest, dump io.Reader, sources []Source) error {
	var stored []Source
	manifest.Version, manifest.Files = Version, []File{}
	for _, source := range sources {
		i := slices.IndexFunc(stored, func(other Source) bool { return other.Path == source.Path })
		if i < 0 {
			i, source.Member = len(stored), fmt.Sprintf("files/%d/%s", len(stored)+1, source.baseName())
			stored = append(stored, source)
		}
		source.Member = stored[i].Member
		manifest.Files = append(manifest.Files, source.File)
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.DefaultCompression) })
	text, err := json.MarshalIndent(manifest, "", "  ")
	add := func(name string, contents io.Reader) {
		var member io.Writer
		if err == nil {
			member, err = archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		}
		if err == nil {
			_, err = io.Copy(member, contents)
		}
	}
	add(manifestName, bytes.NewReader(append(text, '\n')))
	add(dumpName, dump)
	for _, source := range stored {
		add(source.Member, bytes.NewReader(source.Data))
	}
	return cmp.Or(err, archive.Close())
}

// baseName leaves out the package from a path such as app.tar:app.
func (s Source) baseName() string {
	name := filepath.Base(s.Path)
	if s.Path == s.Origin {
		return name
	}
	member := name[strings.LastIndex(name, ":")+1:]
	return cmp.Or(member, name) // a member's own name may end in a colon
}
