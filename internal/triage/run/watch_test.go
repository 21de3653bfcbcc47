//go:build linux

package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"corestack/internal/report"
)

// coreText is an ELF core's header, and then a word that tells it from others.
func coreText(word string) string {
	return "\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 9) + "\x04\x00\x3e\x00\x01" + strings.Repeat("\x00", 43) + word
}

// dump does what the kernel does: it removes the file that has the name, and writes a new one.
func dump(t *testing.T, path, word string) {
	t.Helper()
	_ = os.Remove(path) // there may be none
	write(t, path, coreText(word))
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func wordsIn(t *testing.T, cores ...string) (words []string) {
	t.Helper()
	for _, path := range cores {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		words = append(words, strings.TrimPrefix(string(text), coreText("")))
	}
	slices.Sort(words)
	return words
}

func expectCores(t *testing.T, w *watch, want ...string) {
	t.Helper()
	if got := wordsIn(t, w.finish()...); !slices.Equal(got, want) || w.problems != nil {
		t.Errorf("got the cores %q and the problems %v, want %q", got, w.problems, want)
	}
}

func TestEveryCoreOfOneNameIsKept(t *testing.T) {
	for pattern, name := range map[string]string{"core": "core", "core.%e": "core.app", "%e-%s.dump": "app-11.dump"} {
		t.Chdir(t.TempDir())
		dump(t, name, "old")
		w := startWatch(corePattern{isKnown: true, text: pattern}, nil)
		for _, c := range []struct{ dir, word string }{{".", "a"}, {".", "b"}, {"new/deep", "c"}, {"new/deep", "d"}} {
			dump(t, filepath.Join(c.dir, name), c.word)
			w.catchUp()
		}
		expectCores(t, w, "a", "b", "c", "d")
		if left, _ := filepath.Glob(".corestack*"); wordsIn(t, name)[0] != "old" || left != nil {
			t.Errorf("%s: the old core is now %q, and %q are left", pattern, wordsIn(t, name), left)
		}
	}
}

func TestOtherFilesThatMatchThePatternStay(t *testing.T) {
	t.Chdir(t.TempDir())
	w := startWatch(corePattern{isKnown: true, text: "core.%e"}, nil)
	write(t, "core.o", "compiled")
	write(t, "core.tmp", "")
	w.catchUp()
	_ = os.Remove("core.tmp")
	w.finish()
	if wordsIn(t, "core.o")[0] != "compiled" || w.problems != nil {
		t.Errorf("the problems are %v", w.problems)
	}
}

func TestACoreOutlastsItsDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	w := startWatch(corePattern{isKnown: true, text: "core.%p"}, nil)
	write(t, "made/sub/log", "")
	w.catchUp()
	if err := os.Rename("made", "scratch"); err != nil {
		t.Fatal(err)
	}
	dump(t, "scratch/sub/core.7", "a")
	w.catchUp()
	if err := os.RemoveAll("scratch"); err != nil {
		t.Fatal(err)
	}
	expectCores(t, w, "a")
}

func TestAPrivilegedRunLosesNoCore(t *testing.T) {
	// The kernel names a file by its real path.
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(t.TempDir(), link); err != nil {
		t.Fatal(err)
	}
	t.Chdir(link)
	w := startWatch(corePattern{isKnown: true, text: "core"}, nil)
	if w.keeper.rescuer == nil {
		w.finish()
		t.Skip("fanotify needs CAP_SYS_ADMIN")
	}
	var words []string
	for i := range 300 {
		words = append(words, fmt.Sprintf("%03d", i))
		dump(t, "core", words[i])
	}
	write(t, "fixture", coreText("not named like one"))
	_ = os.Remove("fixture")
	expectCores(t, w, words...)
}

// However the race goes without a rescuer, each core is either kept or counted.
func TestCoresThatComeTooFastAreCounted(t *testing.T) {
	const written = 300
	t.Chdir(t.TempDir())
	w := startWatch(corePattern{isKnown: true, text: "core"}, nil)
	if rescuer := w.keeper.rescuer; rescuer != nil {
		rescuer.finish()
		w.keeper.rescuer = nil
	}
	for i := range written {
		dump(t, "core", fmt.Sprint(i))
	}
	kept, lost := len(slices.Compact(wordsIn(t, w.finish()...))), 0
	for _, problem := range w.problems {
		if _, err := fmt.Sscan(problem.Message, &lost); err != nil || problem.Code != report.LostCore {
			t.Fatal(problem)
		}
	}
	if kept+lost != written {
		t.Errorf("%d were kept and %d lost, of %d", kept, lost, written)
	}
}

func TestPatternsUnderWhichNoCoreIsSeen(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "taken/file", "")
	for _, test := range []struct {
		pattern     string
		hasCoreDirs bool
		want        string
	}{
		{pattern: "core"},
		{pattern: "taken/core.%p"},
		{pattern: "|/usr/lib/systemd/systemd-coredump %P", hasCoreDirs: true},
		{pattern: "|/usr/lib/systemd/systemd-coredump %P", want: "--cores /var/lib/systemd/coredump"},
		{pattern: "|/usr/share/apport/apport %p", want: "only five"},
		{pattern: "@/run/socket", want: "another program"},
		{pattern: "", want: "turns cores off"},
		{pattern: "/no/such/core.%p", want: "not there"},
		{pattern: "/%e/core", want: "cannot be foreseen"},
		{pattern: "taken", want: "name of a directory"},
	} {
		got := corePattern{isKnown: true, text: test.pattern}.obstacle(test.hasCoreDirs)
		if !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%q: got %q, want %q", test.pattern, got, test.want)
		}
	}
}
