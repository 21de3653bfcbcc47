package ceedump

import (
	"fmt"
	"strings"
	"testing"
)

func cleaned(t *testing.T, text string) string {
	p := newParser()
	for _, line := range linesOf(t, sourceOf(text)) {
		p.addLine(line)
	}
	return p.prefixes.cleanLines(p.lines)
}

func TestCleanLines(t *testing.T) {
	tests := []struct {
		name, text, want string
	}{
		{name: "line ends", text: "a\r\nb\fc\u0085d\u2028e", want: "a\nb\nc\nd\ne\n"},
		{name: "blank lines and padding", text: "a  b   \n\n   \nc", want: "a  b\nc\n"},
		{name: "tabs", text: "ab\tc\t\td", want: "ab      c               d\n"},
		{name: "no-break spaces and NULs", text: "a\u00a0b\x00c", want: "a b c\n"},
		{name: "a zero-width space takes no column", text: "a\u200b\tb", want: "a       b\n"},
		{name: "colours", text: "\x1b[1;31mred\x1b[0m\x1b[K", want: "red\n"},
		{name: "mail quotes", text: "> >  a > b\n>\n", want: "  a > b\n"},
		{name: "storage", text: "+0000 20001000 C1C2  |AB|  \nkept |\n", want: storageTag + "1\nkept |\n"},
		{name: "carriage control", text: "0  a\n-  b\n+  c\n0\n", want: "   a\n   b\n   c\n \n"},
		{name: "not carriage control", text: "0 a\n+00000010\n1  main\n", want: "0 a\n+00000010\n1  main\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expectEqual(t, "text", cleaned(t, test.text), test.want)
		})
	}
}

func TestCleanLinesRemovesLogPrefixes(t *testing.T) {
	tests := []struct {
		name, text, want string
	}{
		{
			name: "times and job ids vary",
			text: " 9.59.59 JOB00001  CEE3204S one\n10.00.00 STC00002    two\n",
			want: "  CEE3204S one\n    two\n",
		},
		{
			name: "log levels vary",
			text: "[ERROR] app: CEE3204S one\n[ info] app: two\n",
			want: " CEE3204S one\n two\n",
		},
		{
			name: "only some lines have a program's plus sign",
			text: "10.00.00 +CEE3204S one\n10.00.00  two\n",
			want: "CEE3204S one\n  two\n",
		},
		{
			name: "a plus sign alone",
			text: "+CEE3204S one\n+two\n",
			want: "CEE3204S one\ntwo\n",
		},
		{
			name: "an offset keeps its sign",
			text: "10.00.00 +CEE3204S at offset\n10.00.00  +00000040 here\n",
			want: "CEE3204S at offset\n+00000040 here\n",
		},
		{
			name: "a prefix that ends in 1",
			text: "node1 CEE3204S one\nnode2 two\n",
			want: " CEE3204S one\n two\n",
		},
		{
			name: "a line without the prefix is kept whole",
			text: "app: CEE3204S one\nother words\napp: two\n",
			want: " CEE3204S one\nother words\n two\n",
		},
		{
			name: "prose is not a prefix",
			text: "We then got CEE3204S again\nWe do not know why\n",
			want: "We then got CEE3204S again\nWe do not know why\n",
		},
		{
			name: "a heading inside a line does not end the prefix",
			text: "app: CEE3204S one\napp: two. From entry point f\napp: three\n",
			want: " CEE3204S one\n two. From entry point f\n three\n",
		},
		{
			name: "a heading with no prefix ends it",
			text: "app: CEE3204S one\napp: two\nTraceback:\napp: three\n",
			want: " CEE3204S one\n two\nTraceback:\napp: three\n",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expectEqual(t, "text", cleaned(t, test.text), test.want)
		})
	}
}

func TestACEEDUMPReadsTheSameHoweverItWasSaved(t *testing.T) {
	plain := sampleCEEDUMP("SHOPJOB", protection)
	want := readSample(t, plain)
	expectEqual(t, "the plain text", summarize(want), []string{"CEEHDSP price main: CEE3204S S0C4"})

	second := 0
	logged := func(line string) string {
		second++
		return fmt.Sprintf("2025-05-06T07:08:%02dZ stdout F %s", second, line)
	}
	pageBreak := samplePageHeading(failureTitle, "SHOPJOB", 2)
	tests := []struct {
		name, text string
	}{
		{name: "Windows line ends", text: strings.ReplaceAll(plain, "\n", "\r\n")},
		{name: "quoted in mail", text: eachLine(plain, func(line string) string { return "> > " + line })},
		{name: "in a container's log", text: eachLine(plain, logged)},
		{name: "from a web page", text: strings.ReplaceAll(plain, " ", "\u00a0")},
		{name: "without columns", text: withoutColumns(plain)},
		{name: "a page break in the table", text: strings.Replace(plain, "    3     main", pageBreak+"    3     main", 1)},
		{name: "a page break in the block", text: strings.Replace(plain, "      Location:", pageBreak+"      Location:", 1)},
		{name: "in EBCDIC", text: string(inEBCDIC(plain))},
		{name: "in UTF-16", text: string(inUTF16(plain))},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expectEqual(t, "result", readSample(t, test.text), want)
		})
	}
}
