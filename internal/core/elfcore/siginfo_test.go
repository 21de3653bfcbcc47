package elfcore_test

import (
	"debug/elf"
	"reflect"
	"slices"
	"testing"

	"corestack/internal/core"
	"corestack/tools/fixture"
)

// ints encodes 32-bit fields that follow each other.
func ints(values ...int32) (data []byte) {
	for _, value := range values {
		data = order.AppendUint32(data, uint32(value))
	}
	return data
}

// netBSD has a SIGSEGV for one thread, or with zero for the process. Only since NetBSD 8 is there an auxiliary vector.
func netBSD(code, thread int32, hasAuxv bool) []byte {
	notes := note("NetBSD-CORE", 1, fixture.Fields{8: ints(11, code), 156: ints(thread)}.Struct(160))
	if hasAuxv {
		notes = append(notes, note("NetBSD-CORE", 2, make([]byte, 16))...)
	}
	return append(notes, note("NetBSD-CORE@1", 33, make([]byte, 208))...)
}

func openBSD(signal, code int32) []byte {
	process := fixture.Fields{8: ints(signal, code)}.Struct(104)
	return slices.Concat(note("OpenBSD", 10, process), note("OpenBSD@1", 20, make([]byte, 192)))
}

func freeBSD(signal, code int32) []byte {
	thread := fixture.Fields{36: ints(signal, 1)}.Struct(224)
	info := fixture.Fields{52: ints(signal, 0, code), 76: ints(0x88)}.Struct(164)
	return slices.Concat(note("FreeBSD", elf.NT_PRSTATUS, thread), note("FreeBSD", 17, info))
}

// solaris has a thread with SIGBUS, whose siginfo is of the given signal.
func solaris(signal, code int32) []byte {
	return note("CORE", 16, fixture.Fields{4: ints(1), 12: ints(10), 16: ints(signal, code), 32: ints(0x88)}.Struct(1296))
}

// The numbers are those in each system's headers.
func TestEachSystemsSignalCodes(t *testing.T) {
	const noInfo = 32767
	for _, test := range []struct {
		name  string
		notes []byte
		want  core.Signal
	}{
		{name: "Linux, raise", notes: slices.Concat(status(6), siginfo(6, 0xfffffffa, 7)), want: core.Signal{Name: "SIGABRT", Code: "SI_TKILL", Sent: true, Sender: 7}},
		{name: "Linux, seccomp", notes: slices.Concat(status(31), siginfo(31, 1, 0x88)), want: core.Signal{Name: "SIGSYS", Code: "SYS_SECCOMP"}},
		{name: "Linux, a code with no name", notes: slices.Concat(status(11), siginfo(11, 99, 0x88)), want: core.Signal{Name: "SIGSEGV", HasAddress: true, Address: 0x88}},
		{name: "Linux, no siginfo", notes: status(11), want: core.Signal{Name: "SIGSEGV"}},

		{name: "Solaris, a fault", notes: solaris(10, 1), want: core.Signal{Name: "SIGBUS", Code: "BUS_ADRALN", HasAddress: true, Address: 0x88}},
		{name: "Solaris, raise", notes: solaris(10, -1), want: core.Signal{Name: "SIGBUS", Code: "SI_LWP", Sent: true}},
		{name: "Solaris, an empty siginfo", notes: solaris(0, 0), want: core.Signal{Name: "SIGBUS"}},

		{name: "FreeBSD, a division", notes: freeBSD(8, 2), want: core.Signal{Name: "SIGFPE", Code: "FPE_INTDIV", HasAddress: true, Address: 0x88}},
		{name: "FreeBSD, kill", notes: freeBSD(11, 0x10001), want: core.Signal{Name: "SIGSEGV", Code: "SI_USER", Sent: true}},
		{name: "FreeBSD, no information", notes: freeBSD(11, 0), want: core.Signal{Name: "SIGSEGV"}},

		{name: "OpenBSD, a fault", notes: openBSD(8, 1), want: core.Signal{Name: "SIGFPE", Code: "FPE_INTDIV"}},
		{name: "OpenBSD, no trap", notes: openBSD(4, 0), want: core.Signal{Name: "SIGILL"}},

		{name: "NetBSD, a fault", notes: netBSD(2, 1, true), want: core.Signal{Name: "SIGSEGV", Code: "SEGV_ACCERR"}},
		{name: "NetBSD, raise", notes: netBSD(-5, 1, true), want: core.Signal{Name: "SIGSEGV", Code: "SI_LWP", Sent: true}},
		{name: "NetBSD, kill", notes: netBSD(0, 0, true), want: core.Signal{Name: "SIGSEGV", Code: "SI_USER", Sent: true}},
		{name: "NetBSD, kill with no information", notes: netBSD(noInfo, 0, true), want: core.Signal{Name: "SIGSEGV", Sent: true}},
		{name: "NetBSD, a fault with no information", notes: netBSD(noInfo, 1, true), want: core.Signal{Name: "SIGSEGV"}},
		{name: "NetBSD 7, a trap's number", notes: netBSD(2, 1, false), want: core.Signal{Name: "SIGSEGV"}},
	} {
		if got := read(t, synthesize(t, 1, test.notes)).Signal; !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}
