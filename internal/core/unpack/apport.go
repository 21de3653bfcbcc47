package unpack

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"corestack/internal/report"
)

func asText(src io.Reader) io.Reader {
	return transform.NewReader(src, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

func isApport(head []byte) bool {
	text, _ := io.ReadAll(asText(bytes.NewReader(head))) // the head may end inside a character
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("ProblemType:"))
}

// takeCore copies the compressed core out of an apport report. Each indented line of a field is encoded by itself.
func takeCore(dst io.Writer, src *bufio.Reader) (int, error) {
	const maxLine = 64 << 20
	lines := bufio.NewScanner(asText(src))
	lines.Buffer(nil, maxLine)
	var inCore bool
	var block []byte
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		if !inCore {
			inCore = string(line) == "CoreDump: base64"
			continue
		}
		if bytes.IndexByte(line, ':') >= 0 {
			break
		}
		var damage error
		block, damage = base64.StdEncoding.AppendDecode(block[:0], line)
		if _, err := dst.Write(block); err != nil || damage != nil {
			return 0, cmp.Or(err, damage)
		}
	}
	if !inCore && lines.Err() == nil {
		return 0, report.NotADump.Fail("is an apport report with no CoreDump field; name the original in /var/crash, since an upload or a retrace drops the core")
	}
	return 0, lines.Err()
}
