package triage

import (
	"slices"
	"testing"

	"corestack/internal/report"
)

func hung(pid uint64, program string, family report.Family) *report.Report {
	r := dump{pid: pid, program: program}.report()
	r.Crash.Kind = report.Hang
	r.Crash.Family = family
	if family.OnlyWaited {
		r.Signature.ID = idB
		r.Signature.Quality = report.Weak
	}
	return r
}

func TestAWaiterIsExcusedOnlyByTheProcessThatHung(t *testing.T) {
	dumps := map[string]func() *report.Report{
		"test":  func() *report.Report { return hung(3, "test", report.Family{ParentPID: 2}) },
		"other": func() *report.Report { return hung(9, "test", report.Family{ParentPID: 8}) },
		"sh":    func() *report.Report { return hung(2, "sh", report.Family{ParentPID: 1, OnlyWaited: true}) },
		"make":  func() *report.Report { return hung(1, "make", report.Family{OnlyWaited: true}) },
		"tee":   func() *report.Report { return hung(4, "tee", report.Family{OnlyWaited: true, StuckPID: 3}) },
	}
	for name, test := range map[string]struct {
		shards  [][]string
		ignored []string
		want    []string
	}{
		"all together":         {shards: [][]string{{"make", "sh", "tee", "test"}}, want: []string{"test"}},
		"each in a shard":      {shards: [][]string{{"make"}, {"sh"}, {"tee"}, {"test"}}, want: []string{"test"}},
		"the middle one first": {shards: [][]string{{"sh", "test"}, {"make"}}, want: []string{"test"}},
		"its core is lost":     {shards: [][]string{{"make", "sh", "tee", "other"}}, want: []string{"make", "other", "sh", "tee"}},
		"it is ignored":        {shards: [][]string{{"tee", "test"}}, ignored: []string{"test"}, want: []string{"tee"}},
	} {
		merged := newBatch(Options{})
		for _, shard := range test.shards {
			b := newBatch(Options{Ignored: test.ignored})
			for _, path := range shard {
				addTo(b, path, dumps[path]())
			}
			merged.add(b.conclude())
		}
		var got []string
		for _, g := range merged.conclude().Groups {
			got = append(got, g.Dumps...)
		}
		if slices.Sort(got); !slices.Equal(got, test.want) {
			t.Errorf("%s: the bugs are %v, want %v", name, got, test.want)
		}
	}
}
