package debuginfod

import (
	"bytes"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"corestack/internal/disk"
	"corestack/internal/format/elfraw"
)

// source is the Kind of a key that has a path.
const source Kind = "source"

// maxSourceSize is the most of a source file that is ever read.
const maxSourceSize = 64 << 20

// FindSource returns the path of a source file in the cache, fetching it if need be. It is empty if there is no such file.
func (f *Finder) FindSource(id elfraw.BuildID, recorded string) string {
	// Cleaning it also keeps ".." from leading to another address on the server.
	return f.find(fileKey{id: id, kind: source, sourcePath: path.Clean("/" + recorded)})
}

// urlPath returns the parts of the file's address, escaped.
func (k fileKey) urlPath() []string {
	parts := []string{"buildid", string(k.id), string(k.kind)}
	for part := range strings.SplitSeq(k.sourcePath, "/") {
		if part != "" {
			parts = append(parts, strings.ReplaceAll(url.PathEscape(part), "+", "%2B"))
		}
	}
	return parts
}

// fileName is the one in the cache. Recent releases of elfutils name a source file by a hash of its path and the path's end.
func (k fileKey) fileName() string {
	const longestEnd = 117
	if k.kind != source {
		return string(k.kind)
	}
	hash := uint32(5381) // Bernstein's
	name := []byte(k.sourcePath)
	for i, c := range name {
		hash = 33*hash + uint32(c)
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if !isLetter && !strings.ContainsRune("0123456789.-_", rune(c)) {
			name[i] = '#'
		}
	}
	return fmt.Sprintf("source-%08x-%s", hash, name[max(0, len(name)-longestEnd):])
}

// verifySource has no build ID to go by. It refuses what is plainly no source: nothing at all, or a login page.
func verifySource(path string) error {
	file, info, err := disk.OpenRegular(path)
	if err != nil {
		return err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 512))
	if err != nil {
		return err
	}
	isMarkup := bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("<"))
	if info.Size() == 0 || isMarkup {
		return notSource
	}
	return nil
}
