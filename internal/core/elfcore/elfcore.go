// Package elfcore reads ELF core files.
package elfcore

import (
	"cmp"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/memory"
	"corestack/internal/report"
)

const truncationAdvice = "copy it again, or dump again with `ulimit -c unlimited` and enough free disk"

// system is told by one of its notes; EI_OSABI is zero on most.
type system struct {
	os      arch.OS
	wrote   func(note) bool
	read    func(*reader, []note)
	signals *arch.SignalNames
	codes   *arch.SignalCodes
}

// Solaris precedes Linux, whose owner it shares.
var systems = []system{
	{os: arch.NetBSD, wrote: isNetBSD, read: (*reader).readNetBSD, signals: &arch.BSDSignals, codes: &arch.NetBSDCodes},
	{os: arch.OpenBSD, wrote: isOpenBSD, read: (*reader).readOpenBSD, signals: &arch.BSDSignals, codes: &arch.OpenBSDCodes},
	{os: arch.FreeBSD, wrote: isFreeBSD, read: (*reader).readFreeBSD, signals: &arch.BSDSignals, codes: &arch.FreeBSDCodes},
	{os: arch.Solaris, wrote: isSolaris, read: (*reader).readSolaris, signals: &arch.SystemVSignals, codes: &arch.SolarisCodes},
	{os: arch.Linux, wrote: isLinux, read: (*reader).readLinux, signals: &arch.LinuxSignals, codes: &arch.LinuxCodes},
}

// Read reads the headers and notes of a core; its memory is read on demand.
func Read(file *core.PagedFile, header elfraw.Header) (*core.Dump, error) {
	segments, err := readSegments(file, header)
	if err != nil {
		return nil, err
	}
	dump := &core.Dump{
		Format:       report.ELF,
		Arch:         all.Find(header.Machine, header.Layout),
		Memory:       segments,
		Mappings:     segments.whole(),
		MissingBytes: segments.fullSize - min(segments.fullSize, file.Size),
	}
	if dump.MissingBytes > 0 {
		dump.Warnings = append(dump.Warnings, report.TruncatedDump.Warn(
			"the core is truncated: %d of its %d bytes are missing; %s", dump.MissingBytes, segments.fullSize, truncationAdvice))
	}

	notes, whole := listNotes(file, header.Layout, segments.notes)
	if slices.ContainsFunc(notes, func(n note) bool { return n.owner == "VMCOREINFO" || n.owner == "QEMU" }) {
		return nil, report.Unsupported.Fail("is a vmcore, the dump of a kernel and not of a process; open it with crash or drgn")
	}
	unsupported := string(dump.Arch.Name)
	if other := dump.Arch.Ports[arch.Linux].OtherABI; isOfABI(notes, other) {
		dump.Arch = all.Unsupported(header.Machine, header.Layout)
		unsupported += " with " + other.Name
	}
	if i := slices.IndexFunc(systems, func(s system) bool { return slices.ContainsFunc(notes, s.wrote) }); i >= 0 {
		dump.OS = systems[i].os
		dump.Signals = cmp.Or(dump.Port().Signals, systems[i].signals)
		dump.SignalCodes = *systems[i].codes
		stack := &memory.Words{Layout: header.Layout, Reader: segments}
		r := &reader{Dump: dump, header: header, segments: segments, port: dump.Port(), stack: stack}
		systems[i].read(r, notes)
		r.readStartup()
	}
	switch {
	case len(dump.Threads) == 0 && dump.MissingBytes > 0:
		return nil, report.Damaged.Fail("is truncated before its first thread: %d of its %d bytes are missing; %s",
			dump.MissingBytes, segments.fullSize, truncationAdvice)
	case len(dump.Threads) == 0:
		return nil, report.Damaged.Fail("has no thread in its notes: it is damaged, or from a system other than Linux, Solaris, NetBSD, OpenBSD and FreeBSD; " +
			"`readelf -n` lists the notes")
	case !whole:
		dump.Warnings = append(dump.Warnings, report.DamagedDump.Warn("the core's notes are cut or damaged, so threads or files may be missing"))
	}
	if dump.Port().Thread.Regs == nil {
		dump.Warnings = append(dump.Warnings, report.UnsupportedCPU.Warn(
			"the registers of %s on %s are not supported, so there are no stacks; a debugger for that CPU can show them", dump.OS.Title(), unsupported))
	}
	return dump, nil
}
