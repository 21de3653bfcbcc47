package module

import (
	"testing"

	"corestack/internal/format/object"
	"corestack/tools/fixture"
)

func TestDebugInfoIsKeptOnlyOnRequest(t *testing.T) {
	file, err := object.Open(fixture.Path("m68k", "orders"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	set := OfFile(file, Options{})
	defer set.Close()
	m := set.All[0]
	if first := m.DebugInfo(); first == m.DebugInfo() {
		t.Error("what a backtrace has inflated stays in memory")
	}
	set.KeepDebugInfo()
	if first := m.DebugInfo(); first != m.DebugInfo() {
		t.Error("each round of questions inflates the sections again")
	}
}
