package main

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"corestack/internal/ebcdic"
	"corestack/internal/report"
	"corestack/tools/fixture"
)

// inBlocks puts two records in each, all with their descriptor words.
func inBlocks(records [][]byte) (blocks []byte) {
	for pair := range slices.Chunk(records, 2) {
		var block []byte
		for _, record := range pair {
			block = append(block, fixture.Described(record)...)
		}
		blocks = append(blocks, fixture.Described(block)...)
	}
	return blocks
}

func TestZOSDumpAsItArrives(t *testing.T) {
	dump := fixture.ZOS(t, "le31")
	want := corestack("bt", "--json", dump.Save()).stdout
	expectText(t, want, `"function":"main"`)
	layout := fixture.Layout{Length: fixture.RecordSize}
	tersed := fixture.Terse(fixture.Spack, layout, dump.Records)
	for name, file := range map[string][]byte{
		"PACK":                    fixture.Terse(fixture.Pack, layout, dump.Records),
		"SPACK":                   tersed,
		"XMIT":                    fixture.XMIT(t, layout, dump.Records),
		"gzip, padded to records": append(fixture.Gzip(t, dump.Bytes()), make([]byte, 70)...),
		"BDWs and RDWs":           inBlocks(dump.Records),
		"all at once":             fixture.Gzip(t, fixture.XMIT(t, fixture.Layout{Length: 1024}, slices.Collect(slices.Chunk(tersed, 1024)))),
	} {
		expect(t, name, corestack("bt", "--json", fixture.Write(t, file, t.TempDir(), "dump")).stdout, want)
	}
}

func TestZOSFilesThatAreNoUsableDump(t *testing.T) {
	dump := fixture.ZOS(t, "o2")
	for want, file := range map[string][]byte{
		"transferred in text mode":   []byte(ebcdic.Default.Table().Decode(dump.Bytes())),
		"is a z/OS program object":   []byte(ebcdic.Eyecatcher("IEWPLMH ") + "\x00\x00"),
		"is a z/OS GOFF object":      append([]byte{0x03, 0xf0, 0x00}, make([]byte, 77)...),
		"holds no storage":           dump.Header(),
		"its gzip data is cut short": fixture.Gzip(t, dump.Bytes())[:12],
		"unpacked from gzip, is not": fixture.Gzip(t, []byte("no dump")),
	} {
		got := corestack("bt", fixture.Write(t, file, t.TempDir(), "dump"))
		expect(t, want+": the exit status", got.status, exitNoReport)
		expectText(t, got.stderr, want)
	}
}

func TestMultiPartDump(t *testing.T) {
	part := func(number int) string { return fixture.Path("zos", "multi-part.X00"+strconv.Itoa(number)+".gz") }
	want := corestack("bt", "--json", part(1)).stdout
	expect(t, "given by its last part", corestack("bt", "--json", part(3)).stdout, want)
	expect(t, "given twice over", corestack("bt", "--json", part(3), part(1), part(2), part(1)).stdout, want)

	dir := t.TempDir()
	first := fixture.Write(t, fixture.Read(t, part(1)), dir, "DUMP.X001")
	fixture.Write(t, fixture.Read(t, part(3)), dir, "dump.x003.gz")
	r := backtrace(t, first)
	expectText(t, warning(r, report.MissingPart), "X002")
	expect(t, "truncated", r.Dump.Truncated, true)
	expect(t, "with that part named", corestack("bt", "--json", first, part(2)).stdout, want)
}

func TestZOSDumpWithoutItsUsualPointers(t *testing.T) {
	want := whatRan(t, "o2")
	tcb, _ := strconv.ParseUint(string(want.Threads[0].TID), 0, 64)
	for name, damage := range map[string]func(*fixture.ZOSDump){
		"no header":        func(d *fixture.ZOSDump) { d.Records = d.Records[1:] },
		"a damaged header": func(d *fixture.ZOSDump) { d.Header()[0] = 0 },
		"no PSA":           func(d *fixture.ZOSDump) { d.Drop(0) },
		"no CVT":           func(d *fixture.ZOSDump) { d.Drop(d.Word(0x10) + 0x22c) },
		"no ASXB":          func(d *fixture.ZOSDump) { d.Drop(d.Word(d.Word(0x224) + 0x6c)) },
		"no TCB":           func(d *fixture.ZOSDump) { d.Drop(tcb) },
		"only an SDWA":     func(d *fixture.ZOSDump) { d.Put(tcb+0x10, "00000000"); d.Put(tcb+0xe0, "00000000") },
	} {
		t.Run(name, func(t *testing.T) {
			dump := fixture.ZOS(t, "o2")
			damage(dump)
			r := backtrace(t, dump.Save())
			expect(t, "the abend", r.Crash.Code+" "+r.Crash.Reason.String(), "S0C4 0x11")
			frames := slices.Clone(want.crashedFrames())
			for i := range frames {
				frames[i].Module = "" // the list of modules hangs from the TCB
			}
			expect(t, "the frames beyond", len(expectFrames(t, r.Threads[0].Frames, frames)), 0)
		})
	}
}

func TestZOSDumpThatTheSystemOrItsOwnerLimited(t *testing.T) {
	dump := fixture.ZOS(t, "o2")
	dump.Header()[0xe0] = 0x80
	redaction := bytes.Clone(dump.Records[1])
	copy(redaction[4:], ebcdic.Eyecatcher("SC"))
	copy(redaction[0x0c:], ebcdic.Eyecatcher("BLSREDCT"))
	dump.Records = append(dump.Records, redaction)
	r := backtrace(t, dump.Save())
	expectText(t, warning(r, report.PartialDump), "SDRSN 80000000")
	expectText(t, warning(r, report.RedactedDump), "redacted")
}

func TestZOSDumpWithoutAPageShowsNoFalseFrame(t *testing.T) {
	for _, name := range []string{"u4039", "le31-nested", "le31-mixed", "modules", "alloca", "os24", "f4sa", "xlc-leaf-spills"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole, want := fixture.ZOS(t, name).Records, whatRan(t, name).crashedFrames()
			path, shortened := filepath.Join(t.TempDir(), "dump"), 0
			for i := 1; i < len(whole); i++ {
				if bytes.Count(whole[i][64:], []byte{0}) == 4096 {
					continue
				}
				r := backtrace(t, fixture.Write(t, bytes.Join(slices.Concat(whole[:i], whole[i+1:]), nil), path))
				thread := r.Threads[0]
				for _, frame := range thread.Frames {
					isTrue := func(f ranFrame) bool {
						return agrees(frame.PC, f.PC) && agrees(frame.DSA, f.DSA) && (frame.Function == "" || frame.Function == f.name())
					}
					// Without the CAA or the CVT, the walk goes on to the system's or CEESTART's own call.
					isSystems := frame.Function == "" && len(thread.Frames) > len(want) && frame == thread.Frames[len(thread.Frames)-1]
					if thread.Crashed && frame.Trust != report.Guessed && !isSystems && !slices.ContainsFunc(want, isTrue) {
						t.Errorf("without page %#x: false frame %s at %v", fixture.PageOf(whole[i]), frame.Function, frame.PC)
					}
				}
				if len(thread.Frames) < len(want) {
					shortened++
					expect(t, "the status of a short stack", r.Status, report.Partial)
				}
			}
			if shortened == 0 {
				t.Error("no page mattered")
			}
		})
	}
}
