package triage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/report"
)

var signatureID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v\d+:[0-9a-f]{12}$`) })

var likeAPlace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\splace(=|\s*[=:]\s*[{"])`) })

const (
	// placeMark precedes a place, in JSON, on a line of the list.
	placeMark   = "place="
	maxListSize = 64 << 20
	listHeading = "# Known crashes. A line has a signature's id, and then its place; the rest is free, for a comment or a ticket."
)

// Known is a list of bugs: on each line an id, perhaps a place, and then whatever its keepers like.
type Known struct {
	path   string
	places map[report.SignatureID][]report.Place
}

// ReadKnown reads the list at path. With willWrite, one that does not exist is empty.
func ReadKnown(path string, willWrite bool) (*Known, error) {
	if info, err := os.Stat(path); willWrite && err == nil && !info.Mode().IsRegular() {
		return nil, report.Unwritable.Fail("%s is not a regular file, so --write-known cannot add to it; name the list itself", path)
	}
	text, err := readList(path)
	if errors.Is(err, fs.ErrNotExist) && willWrite {
		err = nil
	}
	if err != nil {
		return nil, report.Unreadable.Fail("the list of known signatures cannot be read (%v); check the path, or start one with --write-known", err)
	}
	return parseKnown(path, text)
}

func readList(path string) (string, error) {
	file, err := os.Open(path) // it may be a shell's pipe
	if err != nil {
		return "", err
	}
	defer file.Close()
	return decodeList(file)
}

func decodeList(list io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(list, unicode.BOMOverride(transform.Nop)), maxListSize))
	if len(data) == maxListSize {
		err = fmt.Errorf("it reaches the limit of %d MiB", maxListSize>>20)
	}
	return string(data), err
}

func parseKnown(path, text string) (*Known, error) {
	k := &Known{path: path, places: map[report.SignatureID][]report.Place{}}
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		entry, _, _ := strings.Cut(line, "#")
		words := strings.Fields(entry)
		if len(words) == 0 {
			continue
		}
		if !signatureID().MatchString(words[0]) {
			return nil, report.Damaged.Fail(
				"%s:%d: line %[2]d starts with %.40q, which is not a signature such as v1:3f9c1a7e52b0; mend it, or put # before a comment", path, number, words[0])
		}
		place, err := placeOn(line, entry)
		if err != nil {
			return nil, report.Damaged.Fail("%s:%d: the place on line %[2]d cannot be read (%v); mend it, or remove the line and use --write-known", path, number, err)
		}
		id := report.SignatureID(words[0])
		k.places[id] = append(k.places[id], place)
	}
	return k, nil
}

// placeOn reads the place on a line, whose entry is the part before any comment.
// A mistyped place is an error, since to pass over it would accept more than was meant.
func placeOn(line, entry string) (place report.Place, err error) {
	words := strings.Fields(entry)
	if len(words) > 1 && strings.HasPrefix(words[1], placeMark+"{") {
		_, rest, _ := strings.Cut(line, placeMark)
		decoder := json.NewDecoder(strings.NewReader(rest))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&place)
	} else if likeAPlace().MatchString(entry) {
		err = fmt.Errorf("it must follow the id directly, and start with %s{", placeMark)
	}
	return place, err
}

// lists reports whether the list has every dump of a group. A nil list has none.
func (k *Known) lists(g *report.Group) bool {
	return k != nil && !slices.ContainsFunc(g.Members, func(m report.Member) bool { return !k.has(g.Signature.ID, m.Place) })
}

func (k *Known) has(id report.SignatureID, place report.Place) bool {
	return slices.ContainsFunc(k.places[id], func(listed report.Place) bool { return !listed.Differs(place) })
}

// Write adds the strong signatures that the list lacks. It reads the list again under a lock, since another job may have added to it.
func (k *Known) Write(t *report.Triage) error {
	_, err := os.Lstat(k.path)
	isNew := err != nil
	err = lockedfile.Transform(k.path, func(old []byte) ([]byte, error) {
		text, err := decodeList(bytes.NewReader(old))
		if err != nil {
			return nil, err
		}
		current, err := parseKnown(k.path, text)
		if err != nil {
			return nil, err
		}
		added := current.missingLines(t)
		if len(added) == 0 && len(old) > 0 {
			return old, nil
		}
		return []byte(withLines(text, added)), nil
	})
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
