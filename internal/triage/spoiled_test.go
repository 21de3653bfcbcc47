package triage

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestSpoiledFilesAreToldFromOrdinaryOnes(t *testing.T) {
	const (
		text   = "all tests passed\n"
		binary = "\x89\xfe\xff\x01\x89\xfe\xff\x01\x89\xfe\xff\x01"
		zeros  = "\x00\x00\x00\x00\x00\x00\x00\x00"
	)
	tests := []struct {
		name, path, content string
		isSpoiled           bool
	}{
		{name: "a log", path: "test.log", content: text},
		{name: "a binary file", path: "image.bin", content: binary},
		{name: "a source file named like a core", path: "core.h", content: "int count;\n"},
		{name: "an object file named like a core", path: "core.o", content: binary},
		{name: "a debugger's notes on a core", path: "core.12.txt", content: "#0 main"},
		{name: "a text over a core", path: "core.12", content: text, isSpoiled: true},
		{name: "a text over a compressed core", path: "app.core.gz", content: text, isSpoiled: true},
		{name: "other bytes over a core with a pid", path: "core.12.app", content: binary, isSpoiled: true},
		{name: "zeros over a dump", path: "job.dump", content: zeros, isSpoiled: true},

		{name: "other JSON", path: "list.json", content: `[1, 2]`},
		{name: "other JSON with a version", path: "scan.json", content: `{"schema_version": 3, "findings": []}`},
		{name: "other JSON with some of a batch's keys", path: "tests.json", content: `{"failed": [], "skipped": [], "warnings": []}`},
		{name: "JSON after a comment", path: "settings.json", content: "// ours\n{}"},
		{name: "more JSON than is checked", path: "large.json", content: "[" + strings.Repeat("1,", 1<<20) + "1]"},
		{name: "white space as JSON", path: "linux.json", content: " \n", isSpoiled: true},
		{name: "a shell's error as JSON", path: "linux.json", content: "sh: corestack: not found\n", isSpoiled: true},
		{name: "JSON that is cut before any mark", path: "linux.json", content: `{"schem`, isSpoiled: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			writeTree(t, map[string]string{test.path: test.content})
			result := triaged(t, Options{}, ".")
			expect(t, "failing", len(result.Failed) == 1, test.isSpoiled)
			expect(t, "being skipped", len(result.Skipped) == 1, !test.isSpoiled)
		})
	}
}

func TestAFileThatStandsWhereAShardShouldFails(t *testing.T) {
	const errorPage = "<html>502</html>"
	shard := shardOf(t)
	tests := []struct {
		name        string
		files       map[string]string
		wantFailed  []string
		wantSkipped []string
	}{
		{name: "numbered like a shard", files: map[string]string{"part-1": shard, "part-20": errorPage}, wantFailed: []string{"part-20: damaged"}},
		{name: "named like one in another directory", files: map[string]string{"x86/out": shard, "arm/out": errorPage}, wantFailed: []string{"arm/out: damaged"}},
		{name: "numbered like a compressed one", files: map[string]string{"1.out.gz": shard, "2.out": errorPage}, wantFailed: []string{"2.out: damaged"}},
		{name: "empty among shards", files: map[string]string{"x86.out": shard, "arm.out": ""}, wantFailed: []string{"arm.out: damaged"}},
		{name: "an empty object among shards", files: map[string]string{"x86.json": shard, "arm.json": "{}\n"}, wantFailed: []string{"arm.json: damaged"}},
		{name: "null among shards", files: map[string]string{"x86.json": shard, "arm.json": "null\n"}, wantFailed: []string{"arm.json: damaged"}},
		{name: "a shard's empty log", files: map[string]string{"1.out": shard, "1.log": ""}, wantSkipped: []string{"1.log"}},
		{name: "a text among shards", files: map[string]string{"1": shard, "README": "These are shards."}, wantSkipped: []string{"README"}},
		{name: "empty in another directory", files: map[string]string{"shards/x86.out": shard, "logs/make.out": ""}, wantSkipped: []string{"logs/make.out"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			writeTree(t, test.files)
			result := triaged(t, Options{}, ".")
			expectAll(t, "the failures", failuresOf(result.Failed), test.wantFailed)
			expectAll(t, "the skipped", skippedOf(result), test.wantSkipped)
		})
	}
}

func TestAnEmptyFileAmongDumpsIsNoShard(t *testing.T) {
	b := newBatch(Options{})
	b.accountForOtherFiles([]examinedFile{{path: "saved", kind: savedFile}, {path: "core", kind: dumpFile}, {path: "stderr", kind: blankFile}})
	result := b.conclude()
	expectAll(t, "the failures", failuresOf(result.Failed), nil)
	expectAll(t, "the skipped", skippedOf(result), []string{"stderr"})
}

func TestANamedFileThatShouldBeAShardFails(t *testing.T) {
	const notFound = `{"message": "Not Found"}`
	shard := shardOf(t)
	tests := []struct {
		name       string
		files      map[string]string
		wantFailed []string
	}{
		{name: "other JSON with a shard", files: map[string]string{"linux.json": shard, "mac.json": notFound}, wantFailed: []string{"mac.json: damaged"}},
		{name: "an empty object alone", files: map[string]string{"linux.json": "{}"}, wantFailed: []string{"linux.json: damaged"}},
		{name: "only empty files", files: map[string]string{"1": "", "2": ""}, wantFailed: []string{"1: damaged", "2: damaged"}},
		{name: "ordinary files", files: map[string]string{"make.log": "done", "stderr": "", "tests.json": notFound}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			writeTree(t, test.files)
			result := triaged(t, Options{}, slices.Collect(maps.Keys(test.files))...)
			expectAll(t, "the failures", failuresOf(result.Failed), test.wantFailed)
		})
	}
}
