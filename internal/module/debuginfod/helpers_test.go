package debuginfod

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"corestack/internal/format/elfraw"
	"corestack/tools/fixture"
)

const wantedID elfraw.BuildID = "ab12cd34"

func numberedID(n int) elfraw.BuildID { return elfraw.BuildID(fmt.Sprintf("%08x", n)) }

func encode(values ...any) []byte {
	var data []byte
	for _, value := range values {
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
	return data
}

func elfHeader(kind elf.Type) elf.Header64 {
	header := elf.Header64{Type: uint16(kind), Machine: uint16(elf.EM_X86_64), Version: 1, Ehsize: 64, Phentsize: 56, Shentsize: 64}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01") // 64 bits, little-endian, version 1
	return header
}

// elfWithSection builds a file like those that dwz writes: it has no segments.
// The contents come last, so that it can be cut without harm to its headers.
func elfWithSection(name string, kind elf.SectionType, contents []byte) []byte {
	const contentsAt = 64 + 3*64 // after the file's header and three sections' headers
	names := []byte("\x00" + name + "\x00")
	header := elfHeader(elf.ET_REL)
	header.Shoff = 64
	header.Shnum = 3
	header.Shstrndx = 1
	return encode(header, elf.Section64{},
		elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: contentsAt, Size: uint64(len(names))},
		elf.Section64{Name: 1, Type: uint32(kind), Off: contentsAt + uint64(len(names)), Size: uint64(len(contents))},
		names, contents)
}

func buildIDNote(t *testing.T, id elfraw.BuildID) []byte {
	const ntGNUBuildID = 3
	sum := fixture.Hex(t, string(id))
	return encode([]uint32{4, uint32(len(sum)), ntGNUBuildID}, []byte("GNU\x00"), sum)
}

// elfWithID ends in zeros, which can be cut without harm to its build ID.
func elfWithID(t *testing.T, id elfraw.BuildID) []byte {
	return elfWithSection(".note.gnu.build-id", elf.SHT_NOTE, append(buildIDNote(t, id), make([]byte, 120)...))
}

// mock is a server on loopback that counts its requests.
type mock struct {
	*httptest.Server
	requests atomic.Int32
}

func serve(t *testing.T, handler http.HandlerFunc) *mock {
	m := &mock{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		// net/http would itself repeat a request that fails on a reused connection.
		w.Header().Set("Connection", "close")
		handler(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *mock) expectRequests(t *testing.T, want int) {
	t.Helper()
	if got := int(m.requests.Load()); got != want {
		t.Errorf("the server had %d requests, want %d", got, want)
	}
}

func requestedID(r *http.Request) elfraw.BuildID {
	return elfraw.BuildID(filepath.Base(filepath.Dir(r.URL.Path)))
}

// healthy has a file for every build ID.
func healthy(t *testing.T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { _, _ = w.Write(elfWithID(t, requestedID(r))) }
}

func sending(body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }
}

func answering(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func silent(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func sendNow(w http.ResponseWriter, data []byte) {
	_, _ = w.Write(data)
	_ = http.NewResponseController(w).Flush()
}

// newCache points the environment at an empty cache, and puts the other settings at their defaults.
func newCache(t *testing.T) string {
	for _, name := range []string{"TIMEOUT", "MAXTIME", "MAXSIZE", "RETRY_LIMIT", "HEADERS_FILE"} {
		t.Setenv("DEBUGINFOD_"+name, "")
	}
	dir := t.TempDir()
	t.Setenv("DEBUGINFOD_CACHE_PATH", dir)
	return dir
}

func newClient(t *testing.T, urls ...string) *Client {
	t.Setenv("DEBUGINFOD_URLS", strings.Join(urls, " "))
	client := FromEnvironment()
	t.Cleanup(client.Close)
	return client
}

// expectFound asks as a new dump, which must get the file that elfWithID builds, and no warning.
func expectFound(t *testing.T, client *Client, id elfraw.BuildID) {
	t.Helper()
	finder := client.NewFinder(nil)
	found := finder.Find(id, DebugInfo)
	if len(found) != 1 || finder.Warnings() != nil {
		t.Errorf("for %s, found %q with warnings %v", id, found, finder.Warnings())
	} else if !bytes.Equal(fixture.Read(t, found[0]), elfWithID(t, id)) {
		t.Errorf("%s is not what was served", found[0])
	}
}

// expectWarning asks as a new dump, which must get no file and one warning with these parts. It returns the warning.
func expectWarning(t *testing.T, client *Client, id elfraw.BuildID, parts ...string) string {
	t.Helper()
	finder := client.NewFinder(nil)
	found := finder.Find(id, DebugInfo)
	if found != nil || len(finder.Warnings()) != 1 {
		t.Fatalf("for %s, found %q with warnings %v", id, found, finder.Warnings())
	}
	message := finder.Warnings()[0].Message
	for _, part := range parts {
		if !strings.Contains(message, part) {
			t.Errorf("%q is missing from: %s", part, message)
		}
	}
	return message
}

// expectAbsent asks as a new dump, which must get neither a file nor a warning.
func expectAbsent(t *testing.T, client *Client, id elfraw.BuildID) {
	t.Helper()
	finder := client.NewFinder(nil)
	if found := finder.Find(id, DebugInfo); found != nil || finder.Warnings() != nil {
		t.Errorf("for %s, found %q with warnings %v", id, found, finder.Warnings())
	}
}

func expectFiles(t *testing.T, cache string, want ...string) {
	t.Helper()
	var got []string
	err := filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, filepath.ToSlash(path[len(cache)+1:]))
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the cache holds %q, want %q (%v)", got, want, err)
	}
}
