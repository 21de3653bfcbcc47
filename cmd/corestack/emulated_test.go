package main

import (
	"bytes"
	"fmt"
	"testing"

	"corestack/internal/report"
	"corestack/tools/fixture"
	"corestack/tools/guest"
)

func TestCoresThatQEMUWrote(t *testing.T) {
	for _, abi := range guest.EmulatedABIs {
		t.Run(abi.Arch, func(t *testing.T) {
			r := backtrace(t, fixture.Path(abi.Arch, "orders.core"))
			expectAll(t, "the stack by CFI", places(r.Threads[0]), ordersStack(t))
			expect(t, "the report", fmt.Sprintln(r.Dump.Arch, r.Crash.Signal, r.Status, r.Modules[0].Match), abi.Arch+" SIGSEGV complete unverified\n")

			hook := backtrace(t, fixture.Path(abi.Arch, "hook.core")).Threads[0]
			expectAll(t, "the callers of a null pointer", places(hook)[1:], marked(t, "hook.c", "run_hook", "save_document", "main", "_start"))
			expectAll(t, "the stack with no CFI", functions(backtrace(t, fixture.Path(abi.Arch, "chain.core")).Threads[0]), chainStack)
		})
	}
}

func TestArmExceptionTables(t *testing.T) {
	thread := backtrace(t, fixture.Path("arm", "exidx.core")).Threads[0]
	expectAll(t, "the stack", functions(thread), chainStack)
	const cfi = report.ByCFI
	expectAll(t, "the methods", methods(thread), []report.Method{report.ByContext, cfi, cfi, cfi, cfi})
}

func TestPrefixOfQEMUStandsInForASysroot(t *testing.T) {
	core, prefix := copyOf(t, "aarch64", "orders.core", t.TempDir(), "core"), t.TempDir()
	t.Setenv("QEMU_LD_PREFIX", prefix)
	copyOf(t, "riscv64", "orders", prefix, "srv/app/orders")
	expectText(t, warning(backtrace(t, core), report.MissingModule), "another CPU")

	copyOf(t, "aarch64", "orders", prefix, "srv/app/orders")
	expectAll(t, "the stack", places(backtrace(t, core).Threads[0]), ordersStack(t))
	expect(t, "the match with --sysroot", backtrace(t, core, "--sysroot", t.TempDir()).Modules[0].Match, report.Missing)
}

func TestCoreOfQEMUItselfPointsToTheGuests(t *testing.T) {
	original := fixture.Path("x86-64", "orders.core")
	dir, pid := t.TempDir(), backtrace(t, original).Dump.PID
	core := fixture.Write(t, bytes.ReplaceAll(fixture.Read(t, original), []byte("/srv/app/orders"), []byte("/bin/qemu-s390x")), dir, "core")
	expectText(t, warning(backtrace(t, core), report.EmulatorCore), "the emulator qemu-s390x", fmt.Sprintf("qemu_PROGRAM_TIME_%d.core", pid))

	guestCore := fixture.Write(t, nil, dir, fmt.Sprintf("qemu_app_20260101-120000_%d.core", pid))
	expectText(t, warning(backtrace(t, core), report.EmulatorCore), guestCore)
}
