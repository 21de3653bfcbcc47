package triage

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/disk"
	"corestack/internal/report"
)

var signatureID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v\d+:[0-9a-f]{12}$`) })

// Known is a list of signatures: on each line an id, and after it whatever its keepers like.
type Known struct {
	path, text string
	exists     bool
	ids        map[report.SignatureID]bool
}

// ReadKnown reads the list at path. With mayBeNew, one that does not exist is empty.
func ReadKnown(path string, mayBeNew bool) (*Known, error) {
	k := &Known{path: path, ids: map[report.SignatureID]bool{}}
	data, err := readList(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && mayBeNew:
		return k, nil
	case err != nil:
		return nil, report.Unreadable.Fail("the list of known signatures cannot be read (%v); check the path, or start one with --write-known", err)
	}
	k.text, k.exists = string(data), true
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(k.text), "\n") {
		entry, _, _ := strings.Cut(line, "#")
		words := strings.Fields(entry)
		if len(words) == 0 {
			continue
		}
		if !signatureID().MatchString(words[0]) {
			return nil, report.Damaged.Fail("%s:%d: line %[2]d starts with %.40q, which is not a signature such as v1:3f9c1a7e52b0; mend it, or put # before a comment", path, i+1, words[0])
		}
		k.ids[report.SignatureID(words[0])] = true
	}
	return k, nil
}

func readList(path string) ([]byte, error) {
	const maxSize = 64 << 20
	file, err := os.Open(path) // it may be a shell's pipe
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSize))
	if len(data) == maxSize {
		err = fmt.Errorf("%s reaches the limit of %d MiB", path, maxSize>>20)
	}
	return data, err
}

func isStrong(g *report.Group) bool {
	return !slices.ContainsFunc(g.Members, func(m report.Member) bool { return m.Quality != report.Strong })
}

// Mark says which groups are known. A weak signature may hide another bug, so it never is.
func (k *Known) Mark(t *report.Triage) {
	for i := range t.Groups {
		g := &t.Groups[i]
		g.Known = k.ids[g.Signature.ID] && isStrong(g)
	}
}

// Write adds the strong signatures that the list lacks, and leaves its lines as they are.
func (k *Known) Write(t *report.Triage) error {
	var added []string
	for _, g := range t.Groups {
		if !k.ids[g.Signature.ID] && g.Signature.Quality == report.Strong {
			quoted := strconv.QuoteToGraphic(g.Signature.Text)
			added = append(added, fmt.Sprintf("%s  %s", g.Signature.ID, strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)))
		}
	}
	if len(added) == 0 && k.exists {
		return nil
	}
	slices.Sort(added)
	text, end := k.text, "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	if !k.exists {
		text = "# Known crashes. The first word of a line is a signature's id; the rest is free, for a comment or a ticket."
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += end
	}
	for _, line := range added {
		text += line + end
	}
	return k.replace(text)
}

func (k *Known) replace(text string) error {
	const shared = 0o644
	target, _ := filepath.EvalSymlinks(k.path) // empty for a new one
	err := disk.ReplaceWith(cmp.Or(target, k.path), strings.NewReader(text))
	if err == nil && !k.exists {
		err = os.Chmod(k.path, shared)
	}
	if err != nil {
		return report.Unwritable.Fail("%s cannot be written: %v; check its directory", k.path, err)
	}
	return nil
}
