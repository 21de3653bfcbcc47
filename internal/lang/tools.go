package lang

import (
	"path"
	"slices"
	"strings"
)

// interpreters are often installed outside the system's folders.
var interpreters = []string{
	"python", "pypy", "perl", "ruby", "php", "lua", "luajit", "tclsh", "node", "nodejs", "deno", "bun", "java", "dotnet", "mono", "beam.smp",
	"sh", "bash", "dash", "zsh", "ksh", "busybox",
}

// IsGeneralTool reports whether a program is an interpreter or one of the system's commands. Its script or its
// arguments decide what it waits for, so its stack is the same in many different hangs.
func IsGeneralTool(executable string) bool {
	name := strings.TrimRight(path.Base(executable), "0123456789.")
	isInstalled := slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}, path.Dir(executable))
	return isInstalled || slices.Contains(interpreters, name)
}
