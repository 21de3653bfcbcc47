package module

import "corestack/internal/report"

// Warnings says what a stack through this module lacks, and which flag would supply it.
func (m *Module) Warnings(wantLines bool) []report.Warning {
	if m.original != nil && m.File() == m.original.File() {
		return m.original.Warnings(wantLines)
	}
	if m.IsWanted() {
		return []report.Warning{m.fileWarning()}
	}
	var warnings []report.Warning
	if m.IsDoubted() {
		warnings = append(warnings, m.doubtWarning())
	} else if m.match == report.Unverified {
		warnings = append(warnings, report.UnverifiedModule.Warn(
			"the dump holds no build ID for %s, so %s is used unverified; if it is another build, its frames are wrong", m.Name, m.file.Path))
	}
	if variant := m.unsupportedVariant(); variant != "" {
		warnings = append(warnings, report.UnsupportedCPU.Warn(
			"%s is built for %s, which is not supported, so a stack ends there; a debugger for that CPU can go on", m.Name, variant))
	}
	if m.badUnwindTable != nil {
		warnings = append(warnings, report.BadDebugInfo.Warn("the unwind tables of %s are damaged: %v", m.Name, m.badUnwindTable))
	}
	if m.Symbols(); m.badSymbols != nil {
		warnings = append(warnings, report.BadDebugInfo.Warn("the symbols in the .gnu_debugdata of %s cannot be read: %v", m.Name, m.badSymbols))
	}
	lacking := ""
	switch {
	case m.isVDSO, m.GoTable() != nil:
	case m.inDump && wantLines && m.DWARF() == nil:
		warnings = append(warnings, report.MissingDebugInfo.Warn("%s is read from the dump, which has no lines for it; %s", m.Name, m.adviceForFile("the file")))
	case wantLines && m.DWARF() == nil:
		lacking = "debug information"
	case !wantLines && !m.Symbols().Complete:
		lacking = "full symbol table"
	}
	if lacking != "" {
		warnings = append(warnings, report.MissingDebugInfo.Warn(
			"no %s for %s%s; %s", lacking, m.Name, aside(m.debugRejected), m.adviceForDebugFile()))
	}
	return warnings
}

func (m *Module) fileWarning() report.Warning {
	if m.isVDSO {
		return report.MissingModule.Warn("the vDSO is not whole in the dump, so its frames have no names")
	}
	if m.forced {
		return report.MismatchedModule.Warn("%s, but --allow-mismatch uses it; its names, and the frames below them, may be wrong", m.rejected)
	}
	if m.match == report.Mismatch {
		return report.MismatchedModule.Warn("no file for %s is used, since %s; %s", m.Name, m.rejected, m.adviceForFile("the build that crashed"))
	}
	wanted := m.Path
	if m.buildID != "" {
		wanted += " with build ID " + string(m.buildID)
	}
	return report.MissingModule.Warn("%s was not found%s; %s", wanted, aside(m.rejected), m.adviceForFile("it"))
}

func (m *Module) fileFlags() string {
	if m.IsMain {
		return "--exe or --search"
	}
	return "--sysroot or --search"
}

func aside(text string) string {
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}
