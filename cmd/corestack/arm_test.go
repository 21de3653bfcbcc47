package main

import (
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// The addresses and texts are from objdump's listing of the program.
func TestThumbWithNeitherSymbolsNorTables(t *testing.T) {
	core, stripped := fixture.Path("arm", "thumb.core"), fixture.Path("arm", "thumb.stripped")
	expectAll(t, "the stack with symbols", functions(backtrace(t, core).Threads[0]), chainStack)

	r := backtrace(t, core, "--exe", stripped)
	expectAll(t, "the pcs", pcs(r.Threads[0]), []report.Address{0x100e4, 0x100f4, 0x10106, 0x1011c, 0x100c0})
	const code = report.ByPrologue
	expectAll(t, "the methods", methods(r.Threads[0]), []report.Method{report.ByContext, code, code, code, code})
	expect(t, "the instruction", r.Crash.Instruction.Text, "ldr r0, [r0, #4]")

	listing := corestack("disassemble", core, "--exe", stripped, "--frame", "1").stdout
	expectText(t, listing, "push {lr}", "=> 0x100f0", "bl 0x100e4", "ldr.w pc, [sp], #4")

	resumed := backtrace(t, core, "--exe", stripped, "--pc", "0x100e4")
	expectAll(t, "the pcs from --pc", pcs(resumed.Threads[0]), pcs(r.Threads[0]))
}
