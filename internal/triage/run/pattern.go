package run

import (
	"os"
	"path"
	"strings"

	"corestack/internal/report"
)

// corePattern is Linux's kernel.core_pattern; empty elsewhere.
type corePattern string

func systemPattern() corePattern {
	text, _ := os.ReadFile("/proc/sys/kernel/core_pattern") // other systems write to the current directory
	return corePattern(strings.TrimSpace(string(text)))
}

// isHandedOn reports whether cores go to a program or a socket.
func (p corePattern) isHandedOn() bool {
	return strings.HasPrefix(string(p), "|") || strings.HasPrefix(string(p), "@")
}

// directories returns the part of an absolute pattern that is the same for every core.
func (p corePattern) directories() []string {
	fixed, _, _ := strings.Cut(string(p), "%")
	if dir := path.Dir(fixed); path.IsAbs(fixed) && dir != "/" {
		return []string{dir}
	}
	return nil
}

func (p corePattern) warnings() []report.Warning {
	const remedy = "to have them written where the tests run, use `sudo sysctl kernel.core_pattern=core.%e.%p`, on the host if this is a container"
	switch dirs := p.directories(); {
	case p.isHandedOn() && strings.Contains(string(p), "systemd-coredump"):
		return p.warn("hands cores to systemd-coredump, so none is triaged here; run `corestack triage /var/lib/systemd/coredump`, or " + remedy)
	case p.isHandedOn() && strings.Contains(string(p), "apport"):
		return p.warn("hands cores to apport, so none is triaged here; run `corestack triage /var/crash /var/lib/apport/coredump`, or " + remedy)
	case p.isHandedOn():
		return p.warn("hands cores to another program, so none is triaged here; " + remedy)
	case len(dirs) > 0:
		if _, err := os.Stat(dirs[0]); err != nil {
			return p.warn("names a directory that is not there, so no core is written; create it, or " + remedy)
		}
	}
	return nil
}

func (p corePattern) warn(rest string) []report.Warning {
	return []report.Warning{report.CoreSettings.Warn("kernel.core_pattern, which is %q, %s", p, rest)}
}

func (p corePattern) adviceOr(usual string) string {
	if len(p.warnings()) > 0 {
		return "see the warning on kernel.core_pattern"
	}
	return usual
}
