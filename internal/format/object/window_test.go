package object

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"corestack/internal/memory"
	"corestack/tools/fixture"
)

func TestASectionGetsNoLargeWindow(t *testing.T) {
	const magic, onlyBlock = "\x28\xb5\x2f\xfd", "\x21\x00\x00word"
	for header, want := range map[string]error{
		"\x00\x88":             nil,       // a window of 128 MiB
		"\x00\xa8":             errWindow, // of 2 GiB
		"\xa0\x00\x00\x00\x80": errWindow, // as large as the contents, which claim 2 GiB
	} {
		s := NewSection(".debug_info", memory.Layout{}, nil)
		s.isZstd = true
		s.setDeflated([]byte(magic+header+onlyBlock), 4)
		if got, err := s.Bytes(); !errors.Is(err, want) || want == nil && string(got) != "word" {
			t.Errorf("with the header %x: got %q and %v", header, got, err)
		}
	}
}

func TestMiniDebugInfoIsBounded(t *testing.T) {
	if _, err := unpackMiniDebugInfo(fixture.XZWithLargestWindow(t, []byte("word"))); !errors.Is(err, errWindow) {
		t.Errorf("with a window of 4 GiB: got %v", err)
	}
	mebibyte := fixture.Compress(t, ".xz", make([]byte, 1<<20))
	if data, err := unpackMiniDebugInfo(bytes.Repeat(mebibyte, 2)); len(data) != 2<<20 || err != nil {
		t.Errorf("of 2 MiB: got %d bytes and %v", len(data), err)
	}
	if _, err := unpackMiniDebugInfo(bytes.Repeat(mebibyte, 65)); err == nil || !strings.Contains(err.Error(), "more than 64 MiB") {
		t.Errorf("of 65 MiB: got %v", err)
	}
}
