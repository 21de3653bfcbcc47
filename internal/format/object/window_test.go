package object

import (
	"errors"
	"testing"

	"corestack/internal/memory"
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
