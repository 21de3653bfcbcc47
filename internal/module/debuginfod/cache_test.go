package debuginfod

import (
	"debug/elf"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"corestack/tools/fixture"
)

const loginPage = "<html>log in</html>"

// supplement builds a file with a .debug_sup of DWARF 5, and no build ID.
func supplement(t *testing.T, isSupplementary byte, checksum string) []byte {
	sum := fixture.Hex(t, checksum)
	return elfWithSection(".debug_sup", elf.SHT_PROGBITS, encode(uint16(5), isSupplementary, []byte("\x00"), byte(len(sum)), sum))
}

// withoutSections builds a program whose one segment holds its build ID and ends in zeros.
func withoutSections(t *testing.T) []byte {
	contents := append(buildIDNote(t, wantedID), make([]byte, 120)...)
	header := elfHeader(elf.ET_EXEC)
	header.Phoff = 64
	header.Phnum = 1
	return encode(header, elf.Prog64{Type: uint32(elf.PT_NOTE), Off: 64 + 56, Filesz: uint64(len(contents))}, contents)
}

func lessLastByte(data []byte) []byte { return data[:len(data)-1] }

func TestWrongAnswersAreNotKept(t *testing.T) {
	for _, test := range []struct {
		name, want string
		body       []byte
	}{
		{name: "login page", body: []byte(loginPage), want: "not an ELF file"},
		{name: "empty", body: nil, want: "not an ELF file"},
		{name: "another build", body: elfWithID(t, "99999999"), want: "build ID"},
		{name: "cut in the headers", body: elfWithID(t, wantedID)[:100], want: "incomplete"},
		{name: "cut in a section", body: lessLastByte(elfWithID(t, wantedID)), want: "incomplete"},
		{name: "cut in a segment", body: lessLastByte(withoutSections(t)), want: "incomplete"},
		{name: "another supplement", body: supplement(t, 1, "99999999"), want: "build ID"},
		{name: "a user of the supplement", body: supplement(t, 0, string(wantedID)), want: "build ID"},
	} {
		t.Run(test.name, func(t *testing.T) {
			cache := newCache(t)
			server := serve(t, sending(test.body))
			expectWarning(t, newClient(t, server.URL), wantedID, server.URL, test.want)
			expectFiles(t, cache)
			server.expectRequests(t, 1)
		})
	}
}

func TestRightAnswersAreKept(t *testing.T) {
	for name, body := range map[string][]byte{
		"dwz":         elfWithID(t, wantedID),
		"dwz -5":      supplement(t, 1, string(wantedID)),
		"no sections": withoutSections(t),
	} {
		t.Run(name, func(t *testing.T) {
			cache := newCache(t)
			server := serve(t, sending(body))
			for range 2 {
				finder := newClient(t, server.URL).NewFinder(nil)
				found := finder.Find(wantedID, Executable)
				if len(found) != 1 || found[0] != filepath.Join(cache, "ab12cd34", "executable") {
					t.Errorf("found %q with warnings %v", found, finder.Warnings())
				}
			}
			expectFiles(t, cache, "ab12cd34/executable")
			server.expectRequests(t, 1)
		})
	}
}

func TestWrongFileInTheCacheIsReplaced(t *testing.T) {
	for name, wrong := range map[string][]byte{
		"login page":    []byte(loginPage),
		"another build": elfWithID(t, "99999999"),
		"cut":           lessLastByte(elfWithID(t, wantedID)),
	} {
		t.Run(name, func(t *testing.T) {
			path := fixture.Write(t, wrong, newCache(t), "ab12cd34", "debuginfo")
			if err := os.Chmod(path, 0o400); err != nil { // as elfutils leaves it
				t.Fatal(err)
			}
			expectFound(t, newClient(t, serve(t, healthy(t)).URL), wantedID)
		})
	}
}

func TestMissIsRememberedForAWhile(t *testing.T) {
	cache := newCache(t)
	server := serve(t, http.NotFound)
	askInNewRun := func(wantRequests int) {
		t.Helper()
		expectAbsent(t, newClient(t, server.URL), wantedID)
		server.expectRequests(t, wantRequests)
	}
	askInNewRun(1)
	askInNewRun(1)

	longAgo := time.Now().Add(-11 * time.Minute)
	if err := os.Chtimes(filepath.Join(cache, "ab12cd34", "debuginfo"), longAgo, longAgo); err != nil {
		t.Fatal(err)
	}
	askInNewRun(2)
	askInNewRun(2)

	fixture.Write(t, []byte("0\n"), cache, "cache_miss_s")
	askInNewRun(3)
}

func TestMissLeavesAnotherProcessesDownload(t *testing.T) {
	cache := newCache(t)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fixture.Write(t, elfWithID(t, wantedID), cache, "ab12cd34", "debuginfo")
		http.NotFound(w, r)
	})
	expectAbsent(t, newClient(t, server.URL), wantedID)
	expectFound(t, newClient(t, server.URL), wantedID)
}

func TestUnwritableCacheIsNotTheServersFault(t *testing.T) {
	notADirectory := fixture.Write(t, nil, newCache(t), "file")
	t.Setenv("DEBUGINFOD_CACHE_PATH", notADirectory)
	server := serve(t, healthy(t))
	client := newClient(t, server.URL)
	for n := range maxFailures + 1 {
		expectWarning(t, client, numberedID(n), "could not be stored in "+notADirectory, "DEBUGINFOD_CACHE_PATH")
	}
	server.expectRequests(t, maxFailures+1)
}
