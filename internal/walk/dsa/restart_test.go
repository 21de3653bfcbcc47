package dsa

import (
	"slices"
	"testing"

	"corestack/internal/format/le"
	"corestack/internal/report"
)

func TestWalksAreRankedInOneOrder(t *testing.T) {
	walk := func(stop report.Stop, known int) *Stack {
		return &Stack{Stop: stop, Frames: slices.Repeat([]Frame{{Routine: &le.Routine{}}}, known)}
	}
	worstFirst := []*Stack{walk(report.Outermost, 0), walk(report.BadFrame, 1), walk(report.BadFrame, 5), walk(report.Outermost, 2), walk(report.Outermost, 3)}
	for i, a := range worstFirst {
		for j, b := range worstFirst {
			if got := a.isBetterThan(b); got != (i > j) {
				t.Errorf("walk %d is better than walk %d: got %t", i, j, got)
			}
		}
	}
}
