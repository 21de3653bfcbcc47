package triage

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

func inUTF16(t *testing.T, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	check(t, err)
	return encoded
}

func TestTheLinesOfAKnownList(t *testing.T) {
	const id = string(idA)
	anywhere := []report.Place{{}}
	tests := []struct {
		name, text string
		// want are the places at which idA is listed.
		want []report.Place
	}{
		{name: "an empty list"},
		{name: "an id alone", text: id, want: anywhere},
		{name: "an id with free text", text: " \t" + id + "  abort | check, see TICKET-7\n", want: anywhere},
		{name: "an id that is commented out", text: "# " + id + "\n\n"},
		{name: "an id in another line's free text", text: string(idB) + " is like " + id},
		{name: "an id of a later version", text: "v2:aaaaaaaaaaaa"},
		{name: "a place", text: id + ` place={"file":"parser.c","parameters":"(int)"} text`, want: []report.Place{inParser}},
		{name: "a place with spaces and a #", text: id + ` place={ "file": "c# 1.c" } # text`, want: []report.Place{{File: "c# 1.c"}}},
		{name: "a place in a comment", text: id + ` # place={"file":"parser.c"}`, want: anywhere},
		{
			name: "two places",
			text: id + ` place={"file":"a.c"}` + "\n" + id + ` place={"statement":"214"}`,
			want: []report.Place{{File: "a.c"}, {Statement: "214"}},
		},
		{name: "lines that end in CR", text: "# ours\r" + id + "\r", want: anywhere},
		{name: "a byte order mark", text: "\ufeff" + id, want: anywhere},
		{name: "an id far into a comment", text: "#" + strings.Repeat(" ", maxLineSize-1) + id},
		{name: "a long remark", text: id + " " + strings.Repeat("r", 2*maxLineSize), want: anywhere},
		{name: "a line after the longest", text: strings.Repeat("#", maxLineSize-1) + "\r\n" + id, want: anywhere},
		{name: "UTF-16", text: inUTF16(t, "# ours\r\n"+id+"\r\n"), want: anywhere},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			known, err := ReadKnown(fixture.Write(t, []byte(test.text), t.TempDir(), "known"), false)
			check(t, err)
			expectAll(t, "the places", cmp.Or(known.places[idA], &placeList{}).places, test.want)
		})
	}
}

func TestAMalformedLineIsNamed(t *testing.T) {
	const id = string(idA)
	tests := []struct{ name, line, want string }{
		{name: "a short id", line: "v1:aaaaaaaaaaa", want: "is not a signature"},
		{name: "a long id", line: id + "a", want: "is not a signature"},
		{name: "an id in capitals", line: "v1:AAAAAAAAAAAA", want: "is not a signature"},
		{name: "a place joined to the id", line: id + `place={"file":"a.c"}`, want: "is not a signature"},
		{name: "a cut place", line: id + ` place={"file":"a.c"`, want: "the place on line 3"},
		{name: "a space in the mark", line: id + ` place= {"file":"a.c"}`, want: "the place on line 3"},
		{name: "a capital in the mark", line: id + ` Place={"file":"a.c"}`, want: "the place on line 3"},
		{name: "a file for a place", line: id + ` place="a.c"`, want: "the place on line 3"},
		{name: "a ticket before the place", line: id + ` BUG-7 place={"file":"a.c"}`, want: "the place on line 3"},
		{name: "an unknown part", line: id + ` place={"line":"3"}`, want: "the place on line 3"},
		{name: "a part that is no string", line: id + ` place={"statement":214}`, want: "the place on line 3"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := parseKnown("list", newListText(strings.NewReader("# ours\r\n\r\n"+test.line+"\r\n")))
			expectFailure(t, err, report.Damaged, "list:3:")
			expectFailure(t, err, report.Damaged, test.want)
		})
	}
}

func TestAListThatCannotBeUsed(t *testing.T) {
	dir := t.TempDir()
	huge := fixture.Write(t, nil, dir, "huge")
	check(t, os.Truncate(huge, maxListSize+1))
	tests := []struct {
		name, path string
		willWrite  bool
		wantCode   report.FailureCode
		wantText   string
	}{
		{name: "missing", path: filepath.Join(dir, "missing"), wantCode: report.Unreadable, wantText: "start one with --write-known"},
		{name: "a directory to read", path: dir, wantCode: report.Unreadable, wantText: "cannot be read"},
		{name: "a directory to write", path: dir, willWrite: true, wantCode: report.Unwritable, wantText: "not a regular file"},
		{name: "too large", path: huge, wantCode: report.Unreadable, wantText: "the limit of 64 MiB"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := ReadKnown(test.path, test.willWrite)
			expectFailure(t, err, test.wantCode, test.wantText)
		})
	}
}

// writeKnown adds a batch to the list at path, and returns the list's text.
func writeKnown(t *testing.T, path string, result *report.Triage) string {
	t.Helper()
	known, err := ReadKnown(path, true)
	check(t, err)
	check(t, known.Write(result))
	return string(fixture.Read(t, path))
}

func TestWriteAppendsTheMissingStrongSignatures(t *testing.T) {
	const (
		comment    = "# ours\n"
		bareLine   = "v1:bbbbbbbbbbbb  null-dereference | check\n"
		parserLine = `v1:aaaaaaaaaaaa  place={"file":"parser.c","parameters":"(int)"}  null-dereference | check` + "\n"
		mailerLine = `v1:aaaaaaaaaaaa  place={"file":"mailer.c","parameters":"(int)"}  null-dereference | check` + "\n"
	)
	tests := []struct {
		name, before string
		dumps        []dump
		want         string
	}{
		{name: "an empty list gets a heading", want: listHeading + "\n"},
		{
			name: "new lines are sorted", before: comment,
			dumps: []dump{{path: "a", id: idB}, {path: "b", id: idB}, {path: "c", place: inParser}, {path: "d", place: inMailer}},
			want:  comment + mailerLine + parserLine + bareLine,
		},
		{name: "a weak signature is left out", before: comment, dumps: []dump{{isWeak: true}}, want: comment},
		{name: "the fullest place stands for its group", before: comment, dumps: []dump{{path: "a"}, {path: "b", place: inParser}}, want: comment + parserLine},
		{
			name: "an unknown place adds no line that accepts every place", before: comment,
			dumps: []dump{{path: "a"}, {path: "b"}, {path: "c", place: inParser}, {path: "d", place: inMailer}},
			want:  comment + mailerLine + parserLine,
		},
		{name: "a listed id gains a place", before: parserLine, dumps: []dump{{place: inParser}, {place: inMailer}}, want: parserLine + mailerLine},
		{name: "a list that lacks nothing is untouched", before: "\ufeff" + string(idA), dumps: []dump{{place: inParser}}, want: "\ufeff" + string(idA)},
		{name: "a last line is ended", before: "# ours", dumps: []dump{{id: idB}}, want: comment + bareLine},
		{name: "CRLF is kept", before: "# ours\r\n", dumps: []dump{{id: idB}}, want: strings.ReplaceAll(comment+bareLine, "\n", "\r\n")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			path := fixture.Write(t, []byte(test.before), t.TempDir(), "known")
			result := batchOf(Options{}, test.dumps...).conclude()
			expect(t, "the list", writeKnown(t, path, result), test.want)
			expect(t, "the list after a second write", writeKnown(t, path, result), test.want)
		})
	}
}

func TestTextFromADumpAddsNoLineToTheList(t *testing.T) {
	place := report.Place{File: "a #\"}\n" + string(idB) + ".c", Parameters: "(map<int, char>&)"}
	result := batchOf(Options{}, dump{place: place}).conclude()
	result.Groups[0].Signature.Text = "assert(x)\n" + string(idC) + "\r" + string(idC)

	known := knownList(t, writeKnown(t, filepath.Join(t.TempDir(), "known"), result))
	expect(t, "the number of ids", len(known.places), 1)
	expectAll(t, "the places", known.places[idA].places, []report.Place{place})
}

func TestWriteLeavesAListThatWasSpoiledSinceItWasRead(t *testing.T) {
	const conflict = "<<<<<<< HEAD\n"
	path := filepath.Join(t.TempDir(), "known")
	known, err := ReadKnown(path, true)
	check(t, err)
	fixture.Write(t, []byte(conflict), path)
	expectFailure(t, known.Write(batchOf(Options{}, dump{}).conclude()), report.Damaged, "known:1")
	expect(t, "the list", string(fixture.Read(t, path)), conflict)
}

func TestWriteIntoAMissingDirectoryFails(t *testing.T) {
	known, err := ReadKnown(filepath.Join(t.TempDir(), "missing", "known"), true)
	check(t, err)
	expectFailure(t, known.Write(&report.Triage{}), report.Unwritable, "check its directory")
}

func TestAListTakesMemoryByItsEntries(t *testing.T) {
	const size = 8 << 20
	for name, filler := range map[string]string{
		"blank lines":      strings.Repeat("\n", size),
		"comments":         strings.Repeat("# a comment\n", size/12),
		"one long comment": strings.Repeat("#", size) + "\n",
	} {
		path := fixture.Write(t, []byte(filler+string(idB)+"\n"), t.TempDir(), "known")
		var known *Known
		var result *report.Triage
		steps := []func(){
			func() {
				known = listAt(t, path)
				result = batchOf(Options{Known: known}, dump{}).conclude()
			},
			func() { check(t, known.Write(result)) },
			func() { check(t, known.Prune(result)) },
		}
		for _, step := range steps {
			expectAtMost(t, name+": the bytes allocated", allocatedBy(step), size/2)
		}
		expect(t, name+": the list is right", string(fixture.Read(t, path)) == filler+"v1:aaaaaaaaaaaa  null-dereference | check\n", true)
	}
	expect(t, "the entries of a line that repeats", len(knownList(t, string(idA), string(idA)+" again").entries), 1)
}

func TestAListKeepsItsEncoding(t *testing.T) {
	path := fixture.Write(t, []byte(inUTF16(t, "# ours\r\n"+string(idB)+"\r\n")), t.TempDir(), "known")
	known := listAt(t, path)
	result := batchOf(Options{Known: known}, dump{}).conclude()
	check(t, known.Write(result))
	check(t, known.Prune(result))
	expect(t, "the list", string(fixture.Read(t, path)), inUTF16(t, "# ours\r\nv1:aaaaaaaaaaaa  null-dereference | check\r\n"))
}

func TestAListIsNeverWrittenPastItsLimit(t *testing.T) {
	path := fixture.Write(t, []byte("#"), t.TempDir(), "known")
	check(t, os.Truncate(path, maxListSize))
	expectFailure(t, listAt(t, path).Write(batchOf(Options{}, dump{}).conclude()), report.OverLimit, "past the limit of 64 MiB")
	listAt(t, path)
}

func TestAListOfTooManyBugsIsRefused(t *testing.T) {
	var text strings.Builder
	for number := range maxEntries + 1 {
		fmt.Fprintf(&text, "v1:%012x\n", number)
	}
	_, err := parseKnown("known", newListText(strings.NewReader(text.String())))
	expectFailure(t, err, report.OverLimit, "more than 500000 bugs")
}

func TestAListWithNoEndIsRefused(t *testing.T) {
	_, err := parseKnown("pipe", newListText(io.MultiReader(strings.NewReader("#"), endlessBlanks{})))
	expectFailure(t, err, report.Unreadable, "the limit of 64 MiB")
}

type endlessBlanks struct{}

func (endlessBlanks) Read(p []byte) (int, error) { return copy(p, strings.Repeat(" ", len(p))), nil }
