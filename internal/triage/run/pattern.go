package run

import (
	"os"
	"path"
	"regexp"
	"strings"
)

// corePattern is how the kernel names cores. Only Linux says; other systems write to the current directory.
type corePattern struct {
	isKnown bool
	// text is kernel.core_pattern, and addsPID is kernel.core_uses_pid.
	text    string
	addsPID bool
}

func systemPattern() corePattern {
	text, err := os.ReadFile("/proc/sys/kernel/core_pattern")
	usesPID, _ := os.ReadFile("/proc/sys/kernel/core_uses_pid") // without it, names are taken to repeat
	return corePattern{isKnown: err == nil, text: strings.TrimSpace(string(text)), addsPID: strings.TrimSpace(string(usesPID)) == "1"}
}

// isHandedOn reports whether cores go to a program or a socket.
func (p corePattern) isHandedOn() bool {
	return strings.HasPrefix(p.text, "|") || strings.HasPrefix(p.text, "@")
}

// isWritten reports whether the kernel is known to write the files itself.
func (p corePattern) isWritten() bool { return p.isKnown && !p.isHandedOn() }

// canRepeat reports whether two cores can get the same name.
func (p corePattern) canRepeat() bool {
	specifiers := strings.ReplaceAll(p.text, "%%", "")
	return !p.addsPID && !regexp.MustCompile(`%[pPiI]`).MatchString(specifiers)
}

// hasFreeText reports whether the names have a part such as the program's name, so that other files can match them.
func (p corePattern) hasFreeText() bool { return strings.Contains(p.names().String(), ".*") }

// names matches the last element of a core's path.
func (p corePattern) names() *regexp.Regexp {
	_, name := path.Split(p.text)
	source := regexp.MustCompile(`%.?`).ReplaceAllStringFunc(regexp.QuoteMeta(name), func(specifier string) string {
		switch {
		case specifier == "%%":
			return "%"
		case strings.ContainsAny(specifier, "pPiIugstcdCF"):
			return `\d+`
		}
		return ".*"
	})
	if p.addsPID {
		source += `(\.\d+)?`
	}
	if names, err := regexp.Compile("^" + source + "$"); err == nil {
		return names
	}
	return regexp.MustCompile("^.*$")
}

// fixedDirectory returns the part of the pattern's directory that is the same for every core, and whether that is all of it.
func (p corePattern) fixedDirectory() (dir string, isWhole bool) {
	fixed, rest, _ := strings.Cut(p.text, "%")
	return path.Dir(fixed), !strings.Contains(rest, "/")
}

// obstacle says why no core could be seen, as the end of a sentence about the pattern. It is empty if one could.
func (p corePattern) obstacle(hasCoreDirs bool) string {
	const remedy = "use `sudo sysctl kernel.core_pattern=core.%e.%p`, on the host if this is a container"
	dir, isWhole := p.fixedDirectory()
	switch {
	case !p.isKnown, p.isHandedOn() && hasCoreDirs:
		return ""
	case p.isHandedOn() && strings.Contains(p.text, "systemd-coredump"):
		return "hands cores to systemd-coredump, so none is seen here; add --cores /var/lib/systemd/coredump, or " + remedy
	case p.isHandedOn() && strings.Contains(p.text, "apport"):
		return "hands cores to apport, which keeps only five and skips the reports of programs that are in no package; " + remedy
	case p.isHandedOn():
		return "hands cores to another program, so none is seen here; name its directory with --cores, or " + remedy
	case p.text == "" && !p.addsPID:
		return "turns cores off; " + remedy
	case dir == "/" && !isWhole && !hasCoreDirs:
		return "puts cores in directories that cannot be foreseen; name them with --cores, or " + remedy
	}
	if _, err := os.ReadDir(dir); err != nil {
		return "names a directory that is not there or cannot be listed; create it, or " + remedy
	}
	if isWhole && !isWritable(dir) {
		return "leads to a directory that cannot be written to; run the command in another, or " + remedy
	}
	if info, err := os.Lstat(p.text); err == nil && info.IsDir() && !p.addsPID {
		return "is the name of a directory here, so no core is written; run the command in another, or " + remedy
	}
	return ""
}
