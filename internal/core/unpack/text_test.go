package unpack

import (
	"io"
	"strings"
	"testing"
)

func TestWhatMayBeText(t *testing.T) {
	prose, hole := strings.Repeat("a line\n", 100), strings.Repeat("\x00", 1000)
	for _, test := range []struct {
		name, contents string
		want           bool
	}{
		{name: "prose", contents: prose, want: true},
		{name: "prose after a hole", contents: hole + prose, want: true},
		{name: "only a hole", contents: hole},
		{name: "a header before prose", contents: "MAGIC" + hole + prose},
	} {
		file := io.NewSectionReader(strings.NewReader(test.contents), 0, int64(len(test.contents)))
		if got := MayBeText(file); got != test.want {
			t.Errorf("%s: got %t, want %t", test.name, got, test.want)
		}
	}
}
