//go:build integration

package integration

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"corestack/internal/ebcdic"
	"corestack/tools/fixture"
)

func TestCodePagesAgreeWithIconv(t *testing.T) {
	every := make([]byte, 256)
	for i := range every {
		every[i] = byte(i)
	}
	for _, page := range ebcdic.CodePages {
		iconv := exec.Command("iconv", "-f", "IBM"+page.String(), "-t", "UTF-8")
		iconv.Stdin = bytes.NewReader(every)
		want, err := iconv.Output()
		if got := page.Table().Decode(every); err != nil || got != string(want) {
			t.Errorf("%v: %v\n got %q\nwant %q", page, err, got, want)
		}
	}
}

// largeDump pads a test dump to 4 GiB with heap pages, all in random order.
func largeDump(b *testing.B) string {
	dump, path := fixture.ZOS(b, "o2"), filepath.Join(b.TempDir(), "large")
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out, filler := bufio.NewWriterSize(file, 1<<20), bytes.Clone(dump.Records[1])
	copy(filler[0x0e:0x10], dump.Header()[0x1f8:]) // the job's ASID
	for _, number := range rand.New(rand.NewPCG(1, 2)).Perm(4<<30/fixture.RecordSize + 1) {
		if number < len(dump.Records) {
			out.Write(dump.Records[number])
			continue
		}
		binary.BigEndian.PutUint64(filler[0x14:], 0x60_0000_0000+4096*uint64(number))
		out.Write(filler)
	}
	if err := errors.Join(out.Flush(), file.Sync(), file.Close()); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkZOS times bin/corestack, and takes its peak memory from GNU time.
func BenchmarkZOS(b *testing.B) {
	for name, input := range map[string]func(*testing.B) string{
		"4GiB":        largeDump,
		"20000frames": func(b *testing.B) string { return fixture.ZOS(b, "recursion").Save() },
	} {
		b.Run(name, func(b *testing.B) {
			path, peak := input(b), 0
			for b.Loop() {
				var kib bytes.Buffer
				run := exec.Command("/usr/bin/time", "-f", "%M", "../bin/corestack", "bt", "--strict", "--json", path)
				if run.Stderr = &kib; run.Run() != nil {
					b.Fatal(kib.String())
				}
				used, _ := strconv.Atoi(strings.TrimSpace(kib.String()))
				peak = max(peak, used)
			}
			b.ReportMetric(float64(peak)/1024, "MiB")
		})
	}
}
