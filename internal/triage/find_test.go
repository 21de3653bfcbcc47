package triage

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

func TestFindingFilesAndLinks(t *testing.T) {
	tests := []struct {
		name string
		// links are added to the files in/a, in/sub/b and out/c. Each has its target.
		links       map[string]string
		paths       []string
		want        []string
		wantSkipped []string
		wantFailed  []string
	}{
		{name: "a tree", paths: []string{"in"}, want: []string{"in/a", "in/sub/b"}},
		{name: "files", paths: []string{"out/c", "in/a"}, want: []string{"out/c", "in/a"}},
		{name: "paths that overlap", paths: []string{"in/sub", "in", "./in/../in/a"}, want: []string{"in/sub/b", "in/a"}},
		{name: "a named link to a directory", links: map[string]string{"link": "out"}, paths: []string{"link"}, want: []string{"link/c"}},
		{name: "a link to a file elsewhere", links: map[string]string{"out/link": "../in/a"}, paths: []string{"out"}, want: []string{"out/c", "out/link"}},
		{
			name: "a link that precedes its file", links: map[string]string{"out/b": "c"}, paths: []string{"out"},
			want: []string{"out/c"}, wantSkipped: []string{"out/b"},
		},
		{
			name: "a link to a file under a later path", links: map[string]string{"out/link": "../in/sub/b"}, paths: []string{"out", "in/sub"},
			want: []string{"out/c", "in/sub/b"}, wantSkipped: []string{"out/link"},
		},
		{
			name: "two links to one file", links: map[string]string{"out/x": "y", "out/y": "../in/a"}, paths: []string{"out"},
			want: []string{"out/c", "out/x"}, wantSkipped: []string{"out/y"},
		},
		{
			name: "a link to a directory", links: map[string]string{"out/link": "../in"}, paths: []string{"out"},
			want: []string{"out/c"}, wantSkipped: []string{"out/link"},
		},
		{
			name: "ordinary links to nothing", links: map[string]string{"out/broken": "gone", "out/loop": "loop"}, paths: []string{"out"},
			want: []string{"out/c"}, wantSkipped: []string{"out/broken", "out/loop"},
		},
		{
			name: "links to nothing, named as a dump and a shard", links: map[string]string{"out/core.app": "core.app", "out/1.json.gz": "gone"}, paths: []string{"out"},
			want: []string{"out/c"}, wantFailed: []string{"out/1.json.gz: unreadable", "out/core.app: unreadable"},
		},
		{name: "a device", paths: []string{os.DevNull}, wantSkipped: []string{os.DevNull}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			writeTree(t, map[string]string{"in/a": "", "in/sub/b": "", "out/c": ""})
			for link, target := range test.links {
				check(t, os.Symlink(target, link))
			}
			b := newBatch(Options{})
			files, err := b.find(test.paths)
			check(t, err)
			for i, file := range files {
				files[i] = filepath.ToSlash(file)
			}
			result := b.conclude()
			expectAll(t, "the files", files, test.want)
			expectAll(t, "the skipped", skippedOf(result), test.wantSkipped)
			expectAll(t, "the failures", failuresOf(result.Failed), test.wantFailed)
		})
	}
}

func TestAPathThatLeadsNowhereIsAnError(t *testing.T) {
	writeTree(t, map[string]string{"file": ""})
	check(t, os.Symlink("gone", "link"))
	for _, path := range []string{"gone", "link", "file/core"} {
		_, err := Paths([]string{"file", path}, Options{})
		expectFailure(t, err, report.Unreadable, path+" cannot be opened")
	}
}

// Permissions do not stop root, so the test hands over the error that the walk would.
func TestADirectoryThatCannotBeListedFails(t *testing.T) {
	f := finder{batch: newBatch(Options{})}
	f.visit("cores", "/cores", nil, &fs.PathError{Op: "open", Path: "/cores", Err: fs.ErrPermission})
	expectAll(t, "the failures", failuresOf(f.Failed), []string{"cores: unreadable"})
}

func TestTheReportsOwnFileIsSkippedOnlyWhileItIsEmpty(t *testing.T) {
	writeTree(t, map[string]string{"new.json": "", "appended.json": shardOf(t, dump{path: "core"}), "lost.json": ""})
	var options Options
	for _, path := range []string{"new.json", "appended.json"} {
		info, err := os.Stat(path)
		check(t, err)
		options.Outputs = append(options.Outputs, info)
	}
	result := triaged(t, options, ".")
	expectAll(t, "the skipped", skippedOf(result), []string{"new.json"})
	expectAll(t, "the bugs", bugsOf(result), []string{"core"})
	expectAll(t, "the failures", failuresOf(result.Failed), []string{"lost.json: damaged"})
}

func TestALinkToAnEmptyDumpFailsInAnyOrder(t *testing.T) {
	writeTree(t, map[string]string{"blob": "", "make.log": "done"})
	check(t, os.Symlink("blob", "core.12"))
	for _, paths := range [][]string{{"core.12", "blob", "make.log"}, {"make.log", "blob", "core.12"}, {"."}} {
		expectAll(t, "the failures", failuresOf(triaged(t, Options{}, paths...).Failed), []string{"core.12: damaged"})
	}
}

func TestAPartIsSkippedOnlyIfItWasReadWithAnother(t *testing.T) {
	first := string(fixture.Read(t, fixture.Path("zos", "multi-part.X001.gz")))
	second := string(fixture.Read(t, fixture.Path("zos", "multi-part.X002.gz")))
	core := string(fixture.Read(t, fixture.Path("m68k", "orders.core")))
	tests := []struct {
		name, first, second string
		paths               []string
		wantBugs            []string
		wantFailed          []string
	}{
		{name: "both parts", first: first, second: second, paths: []string{"."}, wantBugs: []string{"d.X001"}},
		{name: "the second alone is named", first: first, second: second, paths: []string{"d.X002"}, wantBugs: []string{"d.X001"}},
		{name: "the first is empty", second: second, paths: []string{"."}, wantFailed: []string{"d.X002: not-a-dump"}},
		{name: "the second is empty", first: first, paths: []string{"."}, wantFailed: []string{"d.X001: not-a-dump"}},
		{name: "a core that is named like a part", first: "a log", second: core, paths: []string{"."}, wantBugs: []string{"d.X002"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			writeTree(t, map[string]string{"d.X001": test.first, "d.X002": test.second})
			result := triaged(t, Options{}, test.paths...)
			expectAll(t, "the bugs", bugsOf(result), test.wantBugs)
			expectAll(t, "the failures", failuresOf(result.Failed), test.wantFailed)
		})
	}
}
