package zosdump_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/crash"
	"corestack/internal/inspect"
	"corestack/internal/report"
	"corestack/internal/target"
	"corestack/tools/fixture"
)

// The address spaces of the dump "spaces", whose private storage lies at the same addresses.
const (
	masterASID  = 0x001
	failingASID = 0x0fa
	waitingASID = 0x15f
	lastASID    = 0x27b

	spacesStackPage = 0x5008b33000
)

// secret is written into each page that a bundle must not hold.
const secret = "not for this bundle"

func bundled(t *testing.T, path string, options target.Options) string {
	t.Helper()
	target := filepath.Join(t.TempDir(), "crash.zip")
	if _, err := inspect.Bundle(path, target, true, options); err != nil {
		t.Fatal(err)
	}
	return target
}

func analyzed(t *testing.T, path string, options target.Options) *report.Report {
	t.Helper()
	r, err := crash.Analyze(path, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// findings is all of a report that does not name the file.
func findings(t *testing.T, r *report.Report) string {
	t.Helper()
	text, err := json.Marshal(report.Report{Summary: r.Summary, Threads: r.Threads})
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func dumpInBundle(t *testing.T, path string) []byte {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	data, err := fs.ReadFile(archive, "core")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// markOtherJobs writes the secret into the pages of every job but one, wherever there is room for it.
func markOtherJobs(dump *fixture.ZOSDump, own uint32) {
	for _, record := range dump.Records[1:] {
		asid := fixture.ASIDOf(record)
		if asid == own || asid == masterASID {
			continue
		}
		const start = 0xe00 // past the control blocks
		room := fixture.ContentOf(record)[start:][:len(secret)]
		if bytes.Count(room, []byte{0}) == len(room) {
			copy(room, secret)
		}
	}
}

// moveToMaster makes a job's storage the master scheduler's, and takes a page of the stack from the job that failed.
func moveToMaster(dump *fixture.ZOSDump) {
	for _, record := range dump.Records[1:] {
		if fixture.ASIDOf(record) == waitingASID {
			fixture.SetASID(record, masterASID)
		}
	}
	dump.Records = slices.DeleteFunc(dump.Records, func(record []byte) bool {
		return fixture.ASIDOf(record) == failingASID && fixture.PageOf(record) == spacesStackPage
	})
}

// endInOtherJob adds the greater part of another job's record.
func endInOtherJob(dump *fixture.ZOSDump) {
	i := slices.IndexFunc(dump.Records, func(record []byte) bool { return bytes.Contains(record, []byte(secret)) })
	dump.Records = append(dump.Records, dump.Records[i][:fixture.RecordSize-1])
}

func ofDumpType(code byte) func(*fixture.ZOSDump) {
	const dumpType = 0x24
	return func(dump *fixture.ZOSDump) { dump.Header()[dumpType] = code }
}

func TestABundleHoldsNoStorageOfOtherJobs(t *testing.T) {
	for _, test := range []struct {
		name    string
		own     uint32
		options target.Options
		alter   func(*fixture.ZOSDump)
	}{
		{name: "stand-alone dump", own: failingASID, alter: ofDumpType(1)},
		{name: "SVC dump", own: failingASID, alter: ofDumpType(2)},
		{name: "SYSMDUMP", own: failingASID, alter: ofDumpType(3)},
		{name: "SLIP dump", own: failingASID, alter: ofDumpType(4)},
		{name: "a job that did not fail", own: lastASID, options: target.Options{ASID: lastASID}, alter: ofDumpType(2)},
		{name: "the master scheduler has the page that the job lacks", own: failingASID, alter: moveToMaster},
		{name: "the dump ends within another job's record", own: failingASID, alter: endInOtherJob},
		{name: "no PSA", own: failingASID, alter: func(dump *fixture.ZOSDump) { dump.Drop(0) }},
	} {
		t.Run(test.name, func(t *testing.T) {
			dump := fixture.ZOS(t, "spaces")
			markOtherJobs(dump, test.own)
			test.alter(dump)
			path := dump.Save()
			want := analyzed(t, path, test.options)
			if want.Dump.ASID != report.Address(test.own) || len(want.Dump.OtherSpaces) == 0 {
				t.Fatalf("the dump's report is on %v, beside %v", want.Dump.ASID, want.Dump.OtherSpaces)
			}

			bundle := bundled(t, path, test.options)
			kept := dumpInBundle(t, bundle)
			if count := bytes.Count(kept, []byte(secret)); count > 0 {
				t.Errorf("the bundle has %d pages of other jobs", count)
			}
			for record := range slices.Chunk(kept, fixture.RecordSize) {
				asid := fixture.ASIDOf(record)
				if asid != test.own && slices.Contains([]uint32{failingASID, waitingASID, lastASID}, asid) {
					t.Errorf("the bundle has page %#x of address space %#x", fixture.PageOf(record), asid)
				}
			}
			for name, path := range map[string]string{
				"the bundle":             bundle,
				"a bundle of the bundle": bundled(t, bundle, target.Options{}),
			} {
				got := analyzed(t, path, target.Options{})
				if findings(t, got) != findings(t, want) {
					t.Errorf("the report from %s:\n got %s\nwant %s", name, findings(t, got), findings(t, want))
				}
			}
		})
	}
}

func TestABundleSaysWhereAnotherJobIs(t *testing.T) {
	bundle := bundled(t, fixture.Path("zos", "spaces.gz"), target.Options{})
	_, err := crash.Analyze(bundle, target.Options{ASID: waitingASID})
	const want = "has no storage of 0x15f; use --asid 0x15f on the whole dump"
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestABundleKeepsTheWarningsOnItsFiles(t *testing.T) {
	damaged := fixture.ZOS(t, "o2")
	damaged.Records = append(damaged.Records, make([]byte, fixture.RecordSize))

	dir := t.TempDir()
	firstPart := fixture.Write(t, fixture.Read(t, fixture.Path("zos", "multi-part.X001.gz")), dir, "dump.X001.gz")
	fixture.Write(t, fixture.Read(t, fixture.Path("zos", "multi-part.X003.gz")), dir, "dump.X003.gz")

	for path, want := range map[string]report.WarningCode{damaged.Save(): report.DamagedDump, firstPart: report.MissingPart} {
		bundle := bundled(t, path, target.Options{})
		for _, stored := range []string{bundle, bundled(t, bundle, target.Options{})} {
			got := analyzed(t, stored, target.Options{})
			if len(got.Warnings) == 0 || got.Warnings[0].Code != want {
				t.Errorf("got %v, want %s first", got.Warnings, want)
			}
			expect(t, "whether it is truncated", got.Dump.Truncated, want == report.MissingPart)
		}
	}
}
