package triage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"corestack/internal/report"
)

var signatureID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v\d+:[0-9a-f]{12}$`) })

var likeAPlace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\splace(=|\s*[=:]\s*[{"])`) })

const (
	// placeMark precedes a place, in JSON, on a line of the list.
	placeMark   = "place="
	listHeading = "# Known crashes. A line has a signature's id, and then its place; the rest is free, for a comment or a ticket."
)

// maxEntries bounds a list's memory. A list that --write-known has written reaches the limit on its size at about as many.
const maxEntries = 500_000

// Known is a list of bugs: on each line an id, perhaps a place, and then whatever its keepers like.
type Known struct {
	path   string
	places placesByID
	// entries has each bug once, as the first line that names it does.
	entries []knownEntry
}

type knownEntry struct {
	bugKey
	// remark is what follows the id and the place.
	remark string
}

// ReadKnown reads the list at path. With willWrite, one that does not exist is empty.
func ReadKnown(path string, willWrite bool) (*Known, error) {
	if willWrite {
		if err := CheckChangeable(path); err != nil {
			return nil, err
		}
	}
	file, err := os.Open(path) // it may be a shell's pipe
	if errors.Is(err, fs.ErrNotExist) && willWrite {
		return &Known{path: path}, nil
	}
	if err != nil {
		return nil, unreadableList(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxListSize {
		return nil, unreadableList(errListTooLarge)
	}
	return parseKnown(path, newListText(file))
}

func unreadableList(cause error) error {
	return report.Unreadable.Fail("the list of known signatures cannot be read (%v); check the path, or start one with --write-known", cause)
}

// CheckChangeable fails for a list that is a pipe or a device.
func CheckChangeable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return report.Unwritable.Fail("%s is not a regular file, so it cannot be changed; name the list itself", path)
	}
	return nil
}

func parseKnown(path string, text *listText) (*Known, error) {
	k := &Known{path: path, places: placesByID{}}
	isListed := map[bugKey]bool{}
	for text.next() {
		entry, err := entryAt(path, text)
		if err != nil {
			return nil, err
		}
		if entry != nil && !isListed[entry.bugKey] {
			isListed[entry.bugKey] = true
			k.places.add(entry.id, entry.place)
			k.entries = append(k.entries, *entry)
		}
		if len(k.entries) > maxEntries {
			return nil, report.OverLimit.Fail("%s lists more than %d bugs, which is the limit; remove those that are mended", path, maxEntries)
		}
	}
	if err := text.err(); err != nil {
		return nil, unreadableList(err)
	}
	return k, nil
}

// entryAt returns the bug that the line at hand names, or nil.
func entryAt(path string, text *listText) (*knownEntry, error) {
	trimmed := bytes.TrimSpace(text.piece())
	if text.isRest || len(trimmed) == 0 || trimmed[0] == '#' {
		return nil, nil
	}
	line := string(trimmed)
	entry, _, _ := strings.Cut(line, "#")
	id := strings.Fields(entry)[0]
	if !signatureID().MatchString(id) {
		return nil, report.Damaged.Fail(
			"%s:%d: line %[2]d starts with %.40q, which is not a signature such as v1:3f9c1a7e52b0; mend it, or put # before a comment", path, text.number, id)
	}
	place, remark, err := placeOn(line, entry)
	if err != nil {
		return nil, report.Damaged.Fail("%s:%d: the place on line %[2]d cannot be read (%v); mend it, or remove the line and use --write-known", path, text.number, err)
	}
	return &knownEntry{bugKey: bugKey{id: report.SignatureID(id), place: place}, remark: remark}, nil
}

// placeOn reads the place on a line, whose entry is the part before any comment, and returns the rest too.
// A mistyped place is an error, since to pass over it would accept more than was meant.
func placeOn(line, entry string) (place report.Place, remark string, err error) {
	words := strings.Fields(entry)
	_, remark, _ = strings.Cut(line, words[0])
	if len(words) > 1 && strings.HasPrefix(words[1], placeMark+"{") {
		_, rest, _ := strings.Cut(line, placeMark)
		decoder := json.NewDecoder(strings.NewReader(rest))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&place)
		remark = rest[decoder.InputOffset():]
	} else if likeAPlace().MatchString(entry) {
		err = fmt.Errorf("it must follow the id directly, and start with %s{", placeMark)
	}
	return place, strings.TrimSpace(remark), err
}

// lists reports whether the list has every dump of a group. A nil list has none.
func (k *Known) lists(g *report.Group) bool {
	return k != nil && !slices.ContainsFunc(g.Members, func(m report.Member) bool { return !k.places.has(g.Signature.ID, m.Place) })
}
