package zosdump

import (
	"testing"

	"golang.org/x/text/encoding/charmap"

	"corestack/internal/ebcdic"
)

func TestBlankVariables(t *testing.T) {
	const before, after = "\x00DB_PASS=a b/c\x00operator=(int)\x00A=1\x00_BPX_X=cut", "\x00DB_PASS=*****\x00operator=(int)\x00A=1\x00_BPX_X=***"
	for name, encode := range map[string]func(string) (string, error){
		"EBCDIC": charmap.CodePage1047.NewEncoder().String,
		"ASCII":  charmap.ISO8859_1.NewEncoder().String,
	} {
		page, _ := encode(before)
		want, _ := encode(after)
		got := []byte(page)
		blankVariables(got, ebcdic.Default.Table())
		if string(got) != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
