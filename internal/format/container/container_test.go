package container

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"corestack/tools/fixture"
)

const roomy = 1 << 20

func readerOf(data []byte) *Reader {
	return NewReader(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

// listing returns a line for each member that could be read to its end.
func listing(data []byte, maxSize int64) (lines []string, err error) {
	_, err = readerOf(data).Walk(maxSize, func(m Member) error {
		if m.Target != "" {
			lines = append(lines, m.Name+" -> "+m.Target)
			return nil
		}
		contents, err := io.ReadAll(m.Contents)
		if err == nil && int64(len(contents)) == m.Size {
			lines = append(lines, m.Name+" = "+string(contents))
		}
		return err
	})
	return lines, err
}

var sample = fixture.Package{
	Name: "ledger", Version: "2.4-1", Architecture: "s390x", DebugIDs: []string{"ab12", "cd34"},
	Members: []fixture.Member{
		{Name: "usr/lib/libz.so.1", Symlink: "libz.so.1.2"},
		{Name: "usr/lib/libz.so.1.2", Data: []byte("library")},
		{Name: "usr/lib/.build-id/12/34.1", Symlink: "../../../../../../usr/bin/ledger"},
		{Name: "usr/bin/ledger", Data: []byte("program")},
	},
}

var sampleListing = []string{
	"usr/lib/libz.so.1 -> usr/lib/libz.so.1.2", "usr/lib/libz.so.1.2 = library",
	"usr/lib/.build-id/12/34.1 -> usr/bin/ledger", "usr/bin/ledger = program",
}

// everyForm returns a package in each container and compression.
func everyForm(t testing.TB, p fixture.Package) map[string][]byte {
	forms := map[string][]byte{"zip": fixture.Zip(t, p.Members...)}
	for _, p.Compression = range []string{"", ".gz", ".xz", ".zst", ".lz4", ".lzma"} {
		forms["deb"+p.Compression] = p.Deb(t)
		forms["rpm"+p.Compression] = p.RPM(t)
		forms["tar"+p.Compression] = fixture.Compress(t, p.Compression, fixture.Tar(t, p.Members...))
	}
	p.Compression, p.IsStripped = "", true
	forms["rpm, stripped"] = p.RPM(t)
	return forms
}

func TestEveryFormGivesItsMembers(t *testing.T) {
	forms := everyForm(t, sample)
	forms["tar.gz, padded"] = slices.Concat(forms["tar.gz"], make([]byte, 512))
	for name, data := range forms {
		got, err := listing(data, roomy)
		if err = errors.Join(err, readerOf(data).Check()); err != nil || !slices.Equal(got, sampleListing) {
			t.Errorf("%s has %q, %v", name, got, err)
		}
	}
}

func TestIndexes(t *testing.T) {
	for _, test := range []struct {
		data []byte
		want string
	}{
		{data: sample.Deb(t), want: "ledger 2.4-1 s390x [usr/lib/libz.so.1.2 usr/bin/ledger] [] [ab12 cd34]"},
		{data: sample.RPM(t), want: "ledger 2.4-1 s390x [usr/lib/libz.so.1 usr/lib/libz.so.1.2 usr/lib/.build-id/12/34.1 usr/bin/ledger] [1234] [ab12 cd34]"},
	} {
		index, err := readerOf(test.data).Index()
		got := fmt.Sprintf("%s %s %s %v %v %v", index.Name, index.Version, index.Architecture, index.Files, index.CodeIDs, index.DebugIDs)
		if err != nil || got != test.want {
			t.Errorf("got  %s, %v\nwant %s", got, err, test.want)
		}
	}
}

func TestHardLinks(t *testing.T) {
	p := sample
	p.Members = []fixture.Member{{Name: "bin/perl5", HardLink: "bin/perl"}, {Name: "bin/perl", Data: []byte("program")}}
	for _, data := range [][]byte{p.Deb(t), p.RPM(t)} {
		if got, err := listing(data, roomy); err != nil || !slices.Equal(got, []string{"bin/perl5 -> bin/perl", "bin/perl = program"}) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestNoNameLeadsOutside(t *testing.T) {
	members := []fixture.Member{{Name: "../../a", Data: []byte("1")}, {Name: "/etc/b", Data: []byte("2")}, {Name: "c", Symlink: "../../../etc/b"}}
	for _, data := range [][]byte{fixture.Tar(t, members...), fixture.Zip(t, members...)} {
		if got, err := listing(data, roomy); err != nil || !slices.Equal(got, []string{"a = 1", "etc/b = 2", "c -> etc/b"}) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

// withNoise ends the sample in a member that does not shrink, so that the middle of the file lies in it.
func withNoise() fixture.Package {
	noise := make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	p := sample
	p.Members = append(slices.Clip(p.Members), fixture.Member{Name: "noise", Data: noise})
	return p
}

func TestACutFileSaysSo(t *testing.T) {
	for name, data := range everyForm(t, withNoise()) {
		cut := data[:len(data)*3/4]
		got, err := listing(cut, roomy)
		if !errors.Is(err, ErrCut) {
			t.Errorf("%s gives %v", name, err)
		}
		// A zip's directory comes last, and lz4 has one block here.
		if keepsStart := name != "zip" && !strings.HasSuffix(name, ".lz4"); keepsStart && !slices.Equal(got, sampleListing) {
			t.Errorf("%s has %.200q", name, got)
		}
		statesSize := strings.HasPrefix(name, "deb") || strings.HasPrefix(name, "rpm")
		if err := readerOf(cut).Check(); errors.Is(err, ErrCut) != statesSize {
			t.Errorf("the check of %s gives %v", name, err)
		}
	}
}

func TestAChecksumIsReached(t *testing.T) {
	forms := everyForm(t, withNoise())
	for _, name := range []string{"deb.gz", "deb.xz", "deb.zst", "rpm.gz", "rpm.xz", "rpm.zst", "tar.gz", "tar.lz4", "zip"} {
		data := forms[name]
		data[len(data)/2] ^= 1
		if _, err := listing(data, roomy); err == nil || errors.Is(err, ErrCut) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestLimits(t *testing.T) {
	expectLimit := func(what string, data []byte, maxSize int64, want string) {
		t.Helper()
		if _, err := listing(data, maxSize); !errors.Is(err, ErrOverLimit) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want the limit of %s", what, err, want)
		}
	}
	for name, data := range everyForm(t, withNoise()) {
		expectLimit(name, data, 100<<10, "100KiB")
	}
	expectLimit("zeros after the end", fixture.Gzip(t, append(fixture.Tar(t), make([]byte, 2*roomy)...)), roomy, "1MiB")

	var header bytes.Buffer
	if err := tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "huge", Size: 1 << 50}); err != nil {
		t.Fatal(err)
	}
	expectLimit("a member that only says it is huge", header.Bytes(), roomy, "1MiB")

	expectLimit("zstd's window", fixture.Hex(t, "28b52ffd 00 a0 010000"), roomy, "256 MiB") // 1 GiB, and an empty last block
	expectLimit("lzma's window", fixture.Hex(t, "5d 00000040 ffffffffffffffff 0000000000"), roomy, "256 MiB")
	const blockAt, windowAt, sumAt = 12, 16, 20 // in an xz file whose block states no sizes
	packed := fixture.Compress(t, ".xz", fixture.Tar(t))
	packed[windowAt] = 36 // 1 GiB
	binary.LittleEndian.PutUint32(packed[sumAt:], crc32.ChecksumIEEE(packed[blockAt:sumAt]))
	expectLimit("xz's window", packed, roomy, "256 MiB")

	w := &walk{entries: MaxMembers}
	if err := w.offer(Member{}); !errors.Is(err, ErrOverLimit) {
		t.Errorf("one member too many gives %v", err)
	}
}

func TestArchitectures(t *testing.T) {
	for _, test := range []struct {
		name     Architecture
		machine  elf.Machine
		excludes bool
	}{
		{name: "s390x", machine: elf.EM_S390},
		{name: "amd64", machine: elf.EM_S390, excludes: true},
		{name: "amd64", machine: elf.EM_386},
		{name: "ppc64el", machine: elf.EM_PPC64},
		{name: "armv7hl", machine: elf.EM_X86_64, excludes: true},
		{name: "src", machine: elf.EM_X86_64, excludes: true},
		{name: "all", machine: elf.EM_68K},
		{name: "unheard-of", machine: elf.EM_68K},
	} {
		if got := test.name.Excludes([]elf.Machine{test.machine}); got != test.excludes {
			t.Errorf("%s excludes %v: %t", test.name, test.machine, got)
		}
	}
}

func FuzzContainer(f *testing.F) {
	for _, data := range everyForm(f, sample) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := readerOf(data)
		_ = r.Check() // here and below, any error will do
		_, _ = r.Index()
		var total int64
		_, _ = r.Walk(roomy, func(m Member) error {
			for _, name := range []string{m.Name, m.Target} {
				if strings.HasPrefix(name, "/") || slices.Contains(strings.Split(name, "/"), "..") {
					t.Errorf("the name %q leads outside", name)
				}
			}
			if m.Contents == nil {
				return nil
			}
			size, err := io.Copy(io.Discard, m.Contents)
			if total += size; size > m.Size || total > roomy {
				t.Errorf("%s has %d bytes and states %d, with %d in all", m.Name, size, m.Size, total)
			}
			return err
		})
	})
}
