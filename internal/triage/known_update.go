package triage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"corestack/internal/disk"
	"corestack/internal/report"
)

// Write adds the strong signatures that the list lacks.
func (k *Known) Write(t *report.Triage) error {
	return k.edit(func(old []byte, current *Known) ([]byte, error) {
		added := current.missingLines(t)
		if len(added) == 0 && len(old) > 0 {
			return old, nil
		}
		return []byte(withLines(current.text, added)), nil
	})
}

// Prune removes the lines of the bugs that surely did not occur, and marks them in t. A line that another job has added meanwhile stays.
func (k *Known) Prune(t *report.Triage) error {
	isGone := map[bugKey]bool{}
	for _, bug := range t.NotSeen {
		if bug.Doubt == "" {
			isGone[bugKey{id: bug.ID, place: bug.Place}] = true
		} else {
			t.Warnings = report.AppendNew(t.Warnings, report.NotPruned.Warn("bugs that were not seen stay in %s, since %s", k.path, bug.Doubt))
		}
	}
	if len(isGone) == 0 {
		return nil
	}
	err := k.edit(func(old []byte, current *Known) ([]byte, error) {
		text := current.without(isGone)
		if bytes.HasPrefix(old, []byte(byteOrderMark)) {
			text = byteOrderMark + text
		}
		return k.replace(text)
	})
	if err != nil {
		return err
	}
	for i := range t.NotSeen {
		t.NotSeen[i].Pruned = t.NotSeen[i].Doubt == ""
	}
	return nil
}

const byteOrderMark = "\ufeff"

// without returns the list's text, less the lines of some bugs.
func (k *Known) without(isGone map[bugKey]bool) string {
	var text strings.Builder
	next := 0
	for _, entry := range k.entries {
		if isGone[entry.bugKey] {
			text.WriteString(k.text[next:entry.start])
			next = entry.end
		}
	}
	return text.String() + k.text[next:]
}

// These end an edit without a write to the file that is locked.
var (
	errReplaced = errors.New("the list has been replaced")
	errStale    = errors.New("other jobs keep replacing it")
)

// replace puts a new file in the list's place, since a list that was shortened in place could be left half written.
func (k *Known) replace(text string) ([]byte, error) {
	if runtime.GOOS == "windows" {
		return []byte(text), nil // which cannot replace a file that is open
	}
	path, err := filepath.EvalSymlinks(k.path)
	if err != nil {
		return nil, err
	}
	if err := disk.ReplaceWith(path, strings.NewReader(text)); err != nil {
		return nil, err
	}
	return nil, errReplaced
}

// edit reads the list again under a lock, since another job may have changed it, and writes what change returns.
func (k *Known) edit(change func(old []byte, current *Known) ([]byte, error)) error {
	const maxTries = 1000
	_, err := os.Lstat(k.path)
	isNew := err != nil
	err = errStale
	for try := 0; try < maxTries && errors.Is(err, errStale); try++ {
		err = k.tryEdit(change)
	}
	if err == nil || errors.Is(err, errReplaced) {
		return nil
	}
	if isNew {
		removeIfEmpty(k.path) // taking the lock has made it
	}
	if _, isOurs := errors.AsType[*report.Failure](err); isOurs {
		return err
	}
	return report.Unwritable.Fail("%s cannot be written: %v; check its directory", k.path, err)
}

// tryEdit fails with errStale if another job has replaced the file while this one waited for its lock.
func (k *Known) tryEdit(change func(old []byte, current *Known) ([]byte, error)) error {
	// The file is held open, or else a later list could be given its inode number and pass for it.
	var before os.FileInfo // a list that does not exist yet is there at the next try
	if held, err := os.Open(k.path); err == nil {
		defer held.Close()
		before, _ = held.Stat()
	}
	return lockedfile.Transform(k.path, func(old []byte) ([]byte, error) {
		now, err := os.Stat(k.path)
		if err != nil || !os.SameFile(before, now) {
			return nil, errStale
		}
		text, err := decodeList(bytes.NewReader(old))
		if err != nil {
			return nil, err
		}
		current, err := parseKnown(k.path, text)
		if err != nil {
			return nil, err
		}
		return change(old, current)
	})
}

func removeIfEmpty(path string) {
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		_ = os.Remove(path) // if it stays, it does no harm
	}
}

func (k *Known) missingLines(t *report.Triage) (lines []string) {
	var strong []report.Signature
	for _, g := range t.Groups {
		for _, m := range g.Members {
			if m.Quality == report.Strong {
				strong = append(strong, report.Signature{ID: g.Signature.ID, Text: g.Signature.Text, Place: m.Place})
			}
		}
	}
	// The fullest places come first. They cover a dump whose place is known only in part, and whose own line would accept more.
	slices.SortStableFunc(strong, func(a, b report.Signature) int { return a.Place.Compare(b.Place) })
	for _, signature := range strong {
		if !k.has(signature.ID, signature.Place) {
			k.places[signature.ID] = append(k.places[signature.ID], signature.Place)
			lines = append(lines, lineFor(signature))
		}
	}
	slices.Sort(lines)
	return lines
}

func lineFor(signature report.Signature) string {
	quoted := strconv.QuoteToGraphic(signature.Text)
	text := strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
	if signature.Place == (report.Place{}) {
		return fmt.Sprintf("%s  %s", signature.ID, text)
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(signature.Place) // strings cannot fail to be
	return fmt.Sprintf("%s  %s%s  %s", signature.ID, placeMark, strings.TrimSpace(encoded.String()), text)
}

// withLines adds to a list, and leaves its own lines as they are.
func withLines(text string, added []string) string {
	lineEnd := "\n"
	if strings.Contains(text, "\r\n") {
		lineEnd = "\r\n"
	}
	if text == "" {
		text = listHeading
	}
	var list strings.Builder
	list.WriteString(text)
	if !strings.HasSuffix(text, "\n") {
		list.WriteString(lineEnd)
	}
	for _, line := range added {
		list.WriteString(line + lineEnd)
	}
	return list.String()
}
