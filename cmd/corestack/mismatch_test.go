package main

import (
	"bytes"
	"debug/elf"
	"testing"

	"corestack/internal/arch"
	"corestack/tools/fixture"
)

func TestNoInstructionIsDecodedFromAnotherBuild(t *testing.T) {
	forEachCPU(t, func(t *testing.T, _ *arch.Arch, dir string) {
		core := fixture.Path(dir, "orders.core")
		ran := backtrace(t, core).Crash.Instruction

		rebuilt := fixture.Read(t, fixture.Path(dir, "orders"))
		buildIDBytes(t, rebuilt)[0]++
		file, err := elf.NewFile(bytes.NewReader(rebuilt))
		if err != nil {
			t.Fatal(err)
		}
		// Every instruction moves, so that each address has another.
		text := file.Section(".text")
		code := rebuilt[text.Offset:][:text.Size]
		copy(code, code[4:])

		shown := backtrace(t, core, fixture.Write(t, rebuilt, t.TempDir(), "orders"), "--allow-mismatch").Crash.Instruction
		if shown != nil && shown.Bytes != ran.Bytes {
			t.Errorf("the instruction is shown as %s, and %s ran", shown.Text, ran.Text)
		}
	})
}
