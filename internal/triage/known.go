package triage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	// text is the whole list, and entries are its lines that name a bug.
	text    string
	entries []knownEntry
}

type knownEntry struct {
	bugKey
	// remark is what follows the id and the place.
	remark string
	// start and end bound the line in the list's text, with its line end.
	start, end int
}

// ReadKnown reads the list at path. With willWrite, one that does not exist is empty.
func ReadKnown(path string, willWrite bool) (*Known, error) {
	if willWrite {
		if err := CheckChangeable(path); err != nil {
			return nil, err
		}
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

// CheckChangeable fails for a list that is a pipe or a device.
func CheckChangeable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return report.Unwritable.Fail("%s is not a regular file, so it cannot be changed; name the list itself", path)
	}
	return nil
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
	k := &Known{path: path, text: text, places: map[report.SignatureID][]report.Place{}}
	for number, end := 1, 0; end < len(text); number++ {
		start := end
		line := firstLine(text[start:])
		end += len(line)
		entry, _, _ := strings.Cut(line, "#")
		words := strings.Fields(entry)
		if len(words) == 0 {
			continue
		}
		if !signatureID().MatchString(words[0]) {
			return nil, report.Damaged.Fail(
				"%s:%d: line %[2]d starts with %.40q, which is not a signature such as v1:3f9c1a7e52b0; mend it, or put # before a comment", path, number, words[0])
		}
		place, remark, err := placeOn(line, entry)
		if err != nil {
			return nil, report.Damaged.Fail("%s:%d: the place on line %[2]d cannot be read (%v); mend it, or remove the line and use --write-known", path, number, err)
		}
		id := report.SignatureID(words[0])
		k.places[id] = append(k.places[id], place)
		k.entries = append(k.entries, knownEntry{bugKey: bugKey{id: id, place: place}, remark: remark, start: start, end: end})
	}
	return k, nil
}

// firstLine includes the line's end, which may be that of any system.
func firstLine(text string) string {
	end := strings.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return text
	case strings.HasPrefix(text[end:], "\r\n"):
		return text[:end+2]
	}
	return text[:end+1]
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
	return k != nil && !slices.ContainsFunc(g.Members, func(m report.Member) bool { return !k.has(g.Signature.ID, m.Place) })
}

func (k *Known) has(id report.SignatureID, place report.Place) bool {
	return slices.ContainsFunc(k.places[id], func(listed report.Place) bool { return !listed.Differs(place) })
}
