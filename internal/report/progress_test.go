package report

import (
	"io"
	"strings"
	"testing"
)

func TestOnePieceOfWorkIsShownAtATime(t *testing.T) {
	var shown []string
	progress := Progress(func(label string, source io.Reader, _ int64) (io.Reader, func()) {
		shown = append(shown, label)
		return source, func() {}
	}).OneAtATime()
	_, firstDone := progress("first", nil, 0)
	_, secondDone := progress("second", nil, 0)
	secondDone()
	progress("third", nil, 0)
	firstDone()
	progress("fourth", nil, 0)
	if got := strings.Join(shown, " "); got != "first fourth" {
		t.Errorf("shown: %s", got)
	}
}
