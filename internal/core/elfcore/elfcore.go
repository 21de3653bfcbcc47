// Package elfcore reads ELF core files.
package elfcore

import (
	"debug/elf"
	"encoding/binary"
	"strings"

	"corestack/internal/arch"
	"corestack/internal/arch/all"
	"corestack/internal/core"
	"corestack/internal/format/elfraw"
	"corestack/internal/report"
)

const truncationAdvice = "copy it again, or dump again with `ulimit -c unlimited` and enough free disk"

// Read reads the headers and notes of a core; its memory is read on demand.
func Read(file *core.PagedFile, header elfraw.Header) (*core.Dump, error) {
	cpu, err := findArch(header)
	if err != nil {
		return nil, err
	}
	segments, err := readSegments(file, header)
	if err != nil {
		return nil, err
	}
	dump := &core.Dump{
		Format:       report.ELF,
		Arch:         cpu,
		Memory:       segments,
		Mappings:     segments.mappings,
		MissingBytes: segments.fullSize - min(segments.fullSize, file.Size),
	}
	if dump.MissingBytes > 0 {
		dump.Warnings = append(dump.Warnings, report.TruncatedDump.Warn(
			"the core is truncated: %d of its %d bytes are missing; %s", dump.MissingBytes, segments.fullSize, truncationAdvice))
	}

	notes, whole := listNotes(file, header.Layout, segments.notes)
	if system := otherSystem(notes); system != "" {
		return nil, report.Unsupported.Fail("is a %s core; only cores of Linux processes are supported", system)
	}
	readLinuxNotes(dump, notes)
	switch {
	case len(dump.Threads) == 0 && dump.MissingBytes > 0:
		return nil, report.Damaged.Fail("is truncated before its first thread: %d of its %d bytes are missing; %s",
			dump.MissingBytes, segments.fullSize, truncationAdvice)
	case len(dump.Threads) == 0:
		return nil, report.Damaged.Fail("has no %s Linux thread in its notes: it is damaged, or from another system; `readelf -n` lists the notes", cpu.Name)
	case !whole:
		dump.Warnings = append(dump.Warnings, report.DamagedDump.Warn("the core's notes are cut or damaged, so threads or files may be missing"))
	}
	return dump, nil
}

func findArch(header elfraw.Header) (*arch.Arch, error) {
	var names []string
	for _, cpu := range all.Arches {
		if cpu.Runs(header.Machine, header.Layout) {
			return cpu, nil
		}
		names = append(names, string(cpu.Name))
	}
	order := "little"
	if header.Order == binary.BigEndian {
		order = "big"
	}
	return nil, report.Unsupported.Fail("is a core of an unsupported CPU, %s (%d-bit, %s-endian); corestack reads %s",
		strings.TrimPrefix(header.Machine.String(), "EM_"), 8*header.WordSize, order, strings.Join(names, ", "))
}

// otherSystem names the system that wrote the notes, unless it may be a Linux process's.
func otherSystem(notes []note) string {
	const solarisPlatform, solarisStatus, solarisLWPStatus elf.NType = 5, 10, 16
	for _, n := range notes {
		owner, _, _ := strings.Cut(n.owner, "@")
		switch {
		case owner == "FreeBSD", owner == "OpenBSD", owner == "NetBSD-CORE":
			return strings.TrimSuffix(owner, "-CORE")
		case owner == "VMCOREINFO":
			return "Linux kernel"
		case owner == "CORE" && (n.kind == solarisPlatform || n.kind == solarisStatus || n.kind == solarisLWPStatus):
			return "Solaris"
		}
	}
	return ""
}
