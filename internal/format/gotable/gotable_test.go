//go:build linux

package gotable_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"corestack/internal/format/gotable"
	"corestack/internal/format/object"
)

// The runtime reads the same table in this test's own executable.
func TestAgreesWithTheRuntime(t *testing.T) {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	file, err := object.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	table, err := gotable.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	inlined := 0
	for _, symbol := range table.Symbols() {
		pc := (symbol.Start + symbol.End) / 2
		f, _ := table.At(pc)
		calls, want := f.Place(pc).Calls, runtime.FuncForPC(uintptr(pc))
		wantFile, wantLine := want.FileLine(uintptr(pc))
		// It shortens the names of generic functions, and has no line for padding.
		stem, _, _ := strings.Cut(want.Name(), "[")
		if got := calls[0]; wantLine > 0 && (got.File != wantFile || got.Line != wantLine || !strings.HasPrefix(got.Name, stem)) {
			t.Fatalf("at %#x: got %+v, want %s at %s:%d", pc, got, want.Name(), wantFile, wantLine)
		}
		inlined += len(calls) - 1
	}
	if inlined < 100 {
		t.Errorf("only %d inlined calls", inlined)
	}
}
