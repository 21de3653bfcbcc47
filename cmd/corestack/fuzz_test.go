package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"corestack/tools/fixture"
)

// recoveredPanic leaves out a nil pointer, which is how some of the victims crashed.
var recoveredPanic = regexp.MustCompile(`runtime error: (index|slice|makeslice|integer|negative)`)

// fault says what is wrong with the result of a command on a damaged file, if anything is.
func fault(args []string, got result) string {
	isControl := func(r rune) bool {
		return r != '\n' && r < ' ' || r == unicode.MaxASCII && !slices.Contains(args, "--json")
	}
	// Only what follows a -- is itself damaged, and so can be a wrong usage.
	isError := got.status == exitNoReport || got.status == exitUsage && slices.Contains(args, "--")
	switch {
	case got.status != exitReport && !isError:
		return "it gave neither a report nor an error"
	case got.status == exitReport && (got.stdout == "" || got.stderr != ""):
		return "it succeeded, but not with a report alone"
	case isError && (!strings.HasPrefix(got.stderr, "corestack: ") || strings.Count(got.stderr, "\n") != 1):
		return "its error is not one line"
	case strings.Contains(got.stdout, "internal error"), recoveredPanic.MatchString(got.stdout + got.stderr):
		return "it panicked"
	case slices.Contains(args, "--json") && !json.Valid([]byte(got.stdout)):
		return "its JSON is not valid"
	case strings.ContainsFunc(got.stdout+got.stderr, isControl):
		return "it printed a control character"
	}
	return ""
}

func expectSurvival(t *testing.T, args []string) {
	t.Helper()
	if got := corestack(args...); fault(args, got) != "" {
		t.Fatalf("%q: %s: exit %d\n%s\n%.2000s", args, fault(args, got), got.status, got.stderr, got.stdout)
	}
}

// fuzzEdits lets the fuzzer damage whole files, whose parts point at each other too much to be made from nothing.
func fuzzEdits(f *testing.F, victims []victim) {
	random, path := rand.New(rand.NewPCG(1, 1)), filepath.Join(f.TempDir(), "damaged")
	for i := range victims {
		f.Add(uint8(i), uint8(i), fixture.RandomEdits(random))
	}
	f.Fuzz(func(t *testing.T, which, command uint8, edits []byte) {
		v := victims[int(which)%len(victims)]
		expectSurvival(t, v.trial(int(command), v.Edited(edits)).prepare(t, path))
	})
}

func FuzzCore(f *testing.F)    { fuzzEdits(f, cores(f)) }
func FuzzProgram(f *testing.F) { fuzzEdits(f, append(programs(f), debugFiles(f)...)) }
func FuzzZOSDump(f *testing.F) { fuzzEdits(f, zosDumps(f)) }
func FuzzCode(f *testing.F)    { fuzzEdits(f, machineCode(f)) }

// fuzzContents lets the fuzzer write the file.
func fuzzContents(f *testing.F, victims []victim, more ...string) {
	path := filepath.Join(f.TempDir(), "damaged")
	for i, v := range victims {
		f.Add(uint8(i), v.Edited(nil))
	}
	for _, text := range more {
		f.Add(uint8(0), []byte(text))
	}
	f.Fuzz(func(t *testing.T, command uint8, data []byte) {
		expectSurvival(t, victims[0].trial(int(command), data).prepare(t, path))
	})
}

func FuzzText(f *testing.F) {
	fuzzContents(f, append(texts(f), jobOutputs(f)...), locationMessage, oldSingleTable, strings.ReplaceAll(oldSingleTable, "D0              CEEPLPKA  UQ12345  ", "D0-"))
}
func FuzzKnownList(f *testing.F) { fuzzContents(f, knownLists(f)) }

func FuzzSavedReport(f *testing.F) {
	detailed := func(dump string) string {
		return corestack("bt", "--json", "--brief", "--full", "--registers", "--source-map", "src="+fixture.Path("src"), dump).stdout
	}
	fuzzContents(f, savedReports(f), detailed(fixture.Path("m68k", "hook.core")), detailed(zosPath("u4039-leaf")), detailed(textPath("joblog.txt")))
}

// The zip's checksums would hide any change to the manifest or the members, so the bundle is made anew around them.
func FuzzBundle(f *testing.F) {
	archive, err := zip.OpenReader(storedPath("cache.zip"))
	if err != nil {
		f.Fatal(err)
	}
	members := map[string][]byte{}
	for _, member := range archive.File {
		data, readErr := fs.ReadFile(archive, member.Name)
		members[member.Name], err = data, errors.Join(err, readErr)
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		f.Fatal(err)
	}
	f.Add(members["manifest.json"], []byte{})
	f.Add([]byte(`{"bundle_version":1,"asid":1,"codepage":37,"record_length":80,"allow_mismatch":true,"files":[{"member":"core","role":"executable"}]}`), make([]byte, 8))
	path := filepath.Join(f.TempDir(), "damaged")
	text, _ := charmap.CodePage1047.NewEncoder().String(locationMessage)
	f.Fuzz(func(t *testing.T, manifest, edits []byte) {
		members["manifest.json"] = manifest
		for _, dump := range [][]byte{members["core"], []byte(text)} {
			expectSurvival(t, []string{"bt", fixture.Write(t, fixture.NewVictim(zipped(t, members, dump)).Edited(edits), path)})
		}
	})
}

func zipped(t *testing.T, members map[string][]byte, dump []byte) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		data := members[name]
		if name == "core" {
			data = dump
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = member.Write(data)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
