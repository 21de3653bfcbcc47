package triage

import (
	"path"
	"path/filepath"
	"slices"

	"corestack/internal/report"
	"corestack/internal/target"
)

// qemu-user passes its program's fatal signal on to itself, so its own core looks the same for every bug. That core is
// never a bug. Either the program's core is read in its place, or the crash counts as one that left no core.

// lostGuest is the failure for a core of the emulator that has no core of its program beside it.
func lostGuest(emulator report.Member) report.FailedDump {
	return failure(emulator.Path, report.LostCore.Fail(
		"%s is the core of the emulator %s, and the program that it ran left none beside it; qemu writes qemu_PROGRAM_TIME_%d.core "+
			"in the directory where the program ran, but only newer releases do so for SPARC and RISC-V",
		emulator.Path, path.Base(emulator.Executable), emulator.PID))
}

// guestCores are those that a core of the emulator was skipped for.
type guestCores struct {
	wanted []string
	// counted has the absolute path of each file that gave a bug or a failure.
	counted map[string]bool
}

func (g *guestCores) note(path string, found *finding) {
	if found.guest != "" {
		g.wanted = append(g.wanted, found.guest)
	}
	if len(found.Groups) > 0 || len(found.Failed) > 0 {
		g.counted[absolute(path)] = true
	}
}

// accountForGuests sees to it that each of them counts, even if it was not named.
func (b *batch) accountForGuests(guests *guestCores, options target.Options) {
	for _, path := range slices.Clone(guests.wanted) {
		if !guests.counted[absolute(path)] && !b.hasOnlyNewCores {
			found := examine(path, options, b.add)
			guests.note(path, &found)
			b.add(&found.Triage)
		}
		if !guests.counted[absolute(path)] {
			b.Failed = append(b.Failed, failure(path, report.LostCore.Fail(
				"a program crashed under qemu-user, and %s is not the core that it left; move that file away", path)))
		}
	}
}

func absolute(name string) string {
	if whole, err := filepath.Abs(name); err == nil {
		return whole
	}
	return name
}
