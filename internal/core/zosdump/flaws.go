package zosdump

import (
	"bytes"
	"encoding/json"
	"slices"

	"corestack/internal/core"
	"corestack/internal/format/mvs"
	"corestack/internal/report"
)

// flaws are what was wrong with a dump's files. A cut has none of them itself, so it keeps them as JSON in a record.
// Users store bundles, so this form must stay readable.
type flaws struct {
	DamagedRecords int  `json:"damaged_records,omitempty"`
	LacksParts     bool `json:"lacks_parts,omitempty"`
	Truncated      bool `json:"truncated,omitempty"`
	InParts        bool `json:"in_parts,omitempty"`
}

// flawsOf takes the address space as its reader's caller has completed it, since only that knows of the files.
func (r *reader) flawsOf(space *core.AddressSpace) flaws {
	return flaws{
		DamagedRecords: r.index.damagedCount() + r.inherited.DamagedRecords,
		LacksParts:     hasWarning(space, report.MissingPart),
		Truncated:      space.Truncated && !r.truncated, // a record that is cut short is kept so
		InParts:        space.InParts,
	}
}

func hasWarning(space *core.AddressSpace, code report.WarningCode) bool {
	return slices.ContainsFunc(space.Warnings, func(w report.Warning) bool { return w.Code == code })
}

// record is empty if there are no flaws.
func (f flaws) record() []byte {
	if f == (flaws{}) {
		return nil
	}
	text, _ := json.Marshal(f) // numbers and booleans always can be
	return componentRecord(flawsName, text)
}

// inheritedFlaws returns those of the original, if the dump is a cut.
func (x index) inheritedFlaws() (f flaws, err error) {
	for _, s := range x {
		if !s.flawsAt.exists() {
			continue
		}
		text, err := s.part.cache.Available(s.part.pageOffset(s.flawsAt.record), mvs.PageSize)
		if err != nil {
			return f, err
		}
		if json.Unmarshal(bytes.TrimRight(text, "\x00"), &f) != nil {
			return flaws{DamagedRecords: 1}, nil //nolint:nilerr // one damaged record does not end the reading
		}
	}
	return f, nil
}

// addTo gives a cut's address space the warnings of the original.
func (f flaws) addTo(space *core.AddressSpace) {
	var warnings []report.Warning
	if f.LacksParts {
		warnings = append(warnings, report.MissingPart.Warn("the dump lacked a part when it was bundled; bundle it again with all its parts"))
	}
	if f.DamagedRecords > 0 {
		warnings = append(warnings, report.DamagedDump.Warn(
			"%d records of the dump had no DR1 or DR2 eyecatcher when it was bundled; transfer it again in binary mode, and bundle that", f.DamagedRecords))
	}
	if f.Truncated && !f.LacksParts && !space.Truncated {
		warnings = append(warnings, report.TruncatedDump.Warn("the dump was cut short when it was bundled; transfer it again, and bundle that"))
	}
	space.Warnings = append(warnings, space.Warnings...)
	space.Truncated = space.Truncated || f.Truncated || f.LacksParts
	space.InParts = f.InParts
}
