package lang_test

import (
	"testing"

	"corestack/internal/lang"
	"corestack/internal/report"
)

func TestPatterns(t *testing.T) {
	for _, test := range []struct {
		pattern, function string
		want              bool
	}{
		{pattern: "Log*", function: "LogMessage::~LogMessage", want: true},
		{pattern: "Log*", function: "google::LogMessage::Fail"},
		{pattern: "*check.*", function: "example.com/shop/check.True", want: true},
		{pattern: "must.Get[...]", function: "must.Get[...]", want: true},
		{pattern: `Table::operator\[]`, function: "Table::operator[]", want: true},
		{pattern: "*"},
	} {
		pattern, err := lang.ParsePattern(test.pattern)
		got := lang.Skipping([]lang.Pattern{pattern}).PartOf(&report.Frame{Function: test.function})
		if err != nil || got.IsLibrary != test.want {
			t.Errorf("%s on %q: got %+v, %v", test.pattern, test.function, got, err)
		}
	}
	for _, malformed := range []string{"", "operator[]"} {
		if _, err := lang.ParsePattern(malformed); err == nil {
			t.Errorf("%q is accepted", malformed)
		}
	}
}
