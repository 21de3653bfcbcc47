package python

import (
	"slices"
	"testing"

	"corestack/tools/fixture"
)

// Each table is the co_linetable of one generator with a finally clause 200 lines on, and its runs are what co_lines gives.
func TestLineTables(t *testing.T) {
	for _, test := range []struct {
		version, table string
		decode         func([]byte, int) lineTable
		want           lineTable
	}{
		{
			version: "3.10", decode: decodePairs, table: "028008010c01007f044a02020afe020206fe0a03",
			want: lineTable{{2, 0}, {10, 2}, {22, 3}, {26, 204}, {28, 206}, {38, 204}, {40, 206}, {46, 204}, {56, 207}},
		},
		{
			version: "3.11", decode: decodeLocations,
			table: "e800e8008000d80a0cf0004c030207f0004c0302078051dd07088811817484748074f552060004058051e00405f105020407f400020407f000020407f000020407" +
				"f885318051e00405f105020407f400020407f000020407f000020407f8f8f8f00600080980178017801780178017",
			want: lineTable{{6, 1}, {14, 2}, {44, 3}, {58, 204}, {60, 206}, {78, 204}, {80, 0}, {94, 204}, {96, 206}, {114, 204}, {120, 0}, {132, 207}},
		},
		{
			version: "3.14", decode: decodeLocations,
			table: "e9008000db0a0c8051dc070888118474f452060004058051e00405f605020407f15506000b0df05a060008098417f8f4070004058051e00405f505020407fc",
			want:  lineTable{{6, 1}, {16, 2}, {38, 3}, {50, 204}, {52, 206}, {66, 204}, {70, 2}, {82, 207}, {84, 0}, {96, 204}, {98, 206}, {110, 204}, {120, 0}},
		},
	} {
		got := test.decode(fixture.Hex(t, test.table), 1)
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v", test.version, got)
		}
		second := test.want[1]
		if got.at(int(second.end)-2) != 2 || got.at(int(second.end)) != 3 || got.at(1000) != 0 {
			t.Errorf("%s: a run ends at another offset", test.version)
		}
	}
}
