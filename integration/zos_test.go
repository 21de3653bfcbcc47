//go:build integration

package integration

import (
	"bytes"
	"os/exec"
	"testing"

	"corestack/internal/ebcdic"
)

func TestCodePagesAgreeWithIconv(t *testing.T) {
	every := make([]byte, 256)
	for i := range every {
		every[i] = byte(i)
	}
	for _, page := range ebcdic.CodePages {
		iconv := exec.Command("iconv", "-f", "IBM"+page.String(), "-t", "UTF-8")
		iconv.Stdin = bytes.NewReader(every)
		want, err := iconv.Output()
		if got := page.Table().Decode(every); err != nil || got != string(want) {
			t.Errorf("%v: %v\n got %q\nwant %q", page, err, got, want)
		}
	}
}
