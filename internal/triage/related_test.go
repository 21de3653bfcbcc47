package triage

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"corestack/internal/report"
)

// signedGroup has a signature of these functions, which are separated by spaces.
func signedGroup(id report.SignatureID, kind report.Kind, functions string) report.Group {
	g := report.Group{Report: &report.Report{}}
	g.Signature = report.Signature{ID: id, Frames: strings.Fields(functions)}
	g.Report.Crash = &report.Crash{Kind: kind}
	return g
}

func TestWhichGroupsAreRelated(t *testing.T) {
	withNoCrash := signedGroup(idB, report.Abort, "read parse load")
	withNoCrash.Report.Crash = nil
	tests := []struct {
		name string
		// other is compared with an abort in read, parse and load.
		other     report.Group
		isRelated bool
	}{
		{name: "the first function", other: signedGroup(idB, report.Abort, "read send flush"), isRelated: true},
		{name: "the first and the last", other: signedGroup(idB, report.Abort, "read load start"), isRelated: true},
		{name: "two callers", other: signedGroup(idB, report.Abort, "scan parse load"), isRelated: true},
		{name: "two in another order", other: signedGroup(idB, report.Abort, "load parse start"), isRelated: true},
		{name: "one caller", other: signedGroup(idB, report.Abort, "scan parse start")},
		{name: "the first as a caller", other: signedGroup(idB, report.Abort, "scan read start")},
		{name: "another kind", other: signedGroup(idB, report.BadAccess, "read parse load")},
		{name: "the same id at another place", other: signedGroup(idA, report.Abort, "read parse load")},
		{name: "no functions", other: signedGroup(idB, report.Abort, "")},
		{name: "no crash", other: withNoCrash},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			groups := []report.Group{signedGroup(idA, report.Abort, "read parse load"), test.other}
			relate(groups)
			var wantOfFirst, wantOfOther []report.SignatureID
			if test.isRelated {
				wantOfFirst = []report.SignatureID{idB}
				wantOfOther = []report.SignatureID{idA}
			}
			expectAll(t, "those of the first", groups[0].Related, wantOfFirst)
			expectAll(t, "those of the other", groups[1].Related, wantOfOther)
		})
	}
}

func TestAGroupListsOnlyTheFirstOfManyRelated(t *testing.T) {
	var groups []report.Group
	var ids []report.SignatureID
	for i := range 3 * maxRelated {
		id := report.SignatureID(fmt.Sprintf("v1:%012x", i))
		ids = append(ids, id)
		groups = append(groups, signedGroup(id, report.Abort, fmt.Sprint("read caller", i)))
	}
	relate(groups)
	for i, g := range groups {
		others := slices.Concat(ids[:i], ids[i+1:])
		expectAll(t, fmt.Sprint("those of group ", i), g.Related, others[:maxRelated])
	}
}
