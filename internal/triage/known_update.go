package triage

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
	return k.edit(func(list *os.File) error {
		text := newListText(list)
		current, err := parseKnown(k.path, text)
		if err != nil {
			return err
		}
		added := current.missingLines(t)
		if len(current.entries)+len(added) > maxEntries {
			return report.OverLimit.Fail("%s would grow past the limit of %d bugs; remove those that are mended, as --prune-known does", k.path, maxEntries)
		}
		return appendTo(list, text, added)
	})
}

// appendTo leaves a list's own lines as they are. text has been read to its end.
func appendTo(list *os.File, text *listText, lines []string) error {
	lineEnd := "\n"
	if text.hasCRLF {
		lineEnd = "\r\n"
	}
	switch {
	case text.size == 0:
		lines = slices.Insert(lines, 0, listHeading)
	case len(lines) == 0:
		return nil
	case text.lastByte != '\n':
		lines = slices.Insert(lines, 0, "")
	}
	added, err := text.encoding.NewEncoder().String(strings.Join(lines, lineEnd) + lineEnd)
	if err != nil {
		return err
	}
	size, err := list.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size+int64(len(added)) > maxListSize {
		return report.OverLimit.Fail("%s would grow past the limit of %d MiB; remove the bugs that are mended, as --prune-known does", list.Name(), maxListSize>>20)
	}
	if _, err := list.WriteString(added); err != nil {
		_ = list.Truncate(size) // half a line would spoil the list
		return err
	}
	return nil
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
	err := k.edit(func(list *os.File) error {
		return replace(list, func(w io.Writer) error { return k.copyWithout(w, newListText(list), isGone) })
	})
	if err != nil {
		return err
	}
	for i := range t.NotSeen {
		t.NotSeen[i].Pruned = t.NotSeen[i].Doubt == ""
	}
	return nil
}

// copyWithout writes a list, less the lines of some bugs.
func (k *Known) copyWithout(w io.Writer, text *listText, isGone map[bugKey]bool) error {
	if _, err := io.WriteString(w, text.mark); err != nil {
		return err
	}
	out := bufio.NewWriter(text.encoding.NewEncoder().Writer(w))
	isKept := true
	for text.next() {
		entry, err := entryAt(k.path, text)
		if err != nil {
			return err
		}
		if !text.isRest {
			isKept = entry == nil || !isGone[entry.bugKey]
		}
		if isKept {
			_, _ = out.Write(text.piece()) // Flush returns the error
		}
	}
	return cmp.Or(text.err(), out.Flush())
}

// replace puts a new file in the list's place, since a list that was shortened in place could be left half written.
func replace(list *os.File, write func(io.Writer) error) error {
	if runtime.GOOS == "windows" {
		return rewrite(list, write) // Windows cannot replace a file that is open
	}
	path, err := filepath.EvalSymlinks(list.Name())
	if err != nil {
		return err
	}
	return disk.Replace(path, write)
}

func rewrite(list *os.File, write func(io.Writer) error) error {
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	if _, err := list.WriteAt(text.Bytes(), 0); err != nil {
		return err
	}
	return list.Truncate(int64(text.Len()))
}

var errStale = errors.New("other jobs keep replacing it")

// edit hands the list to change under a lock. change must read it again, since another job may have changed it.
func (k *Known) edit(change func(list *os.File) error) error {
	const maxTries = 1000
	_, err := os.Lstat(k.path)
	isNew := err != nil
	err = errStale
	for try := 0; try < maxTries && errors.Is(err, errStale); try++ {
		err = k.tryEdit(change)
	}
	if err == nil {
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
func (k *Known) tryEdit(change func(list *os.File) error) (err error) {
	list, err := lockedfile.Edit(k.path)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, list.Close()) }()
	locked, err := list.Stat()
	if err != nil {
		return err
	}
	if now, err := os.Stat(k.path); err != nil || !os.SameFile(locked, now) {
		return errStale
	}
	return change(list.File)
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
		if !k.places.has(signature.ID, signature.Place) {
			k.places.add(signature.ID, signature.Place)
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
