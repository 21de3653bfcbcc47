package symbolize

import (
	"testing"

	"corestack/internal/format/debuginfo"
	"corestack/internal/report"
)

func TestPlaceSpellsTypesOneWay(t *testing.T) {
	for _, test := range []struct {
		function, declared, want string
	}{
		{function: "put", declared: "(long unsigned int; short int)", want: "(unsigned long, short)"},
		{function: "put", declared: "(std::vector<long unsigned int, std::allocator<long unsigned int> > const&) const", want: "(std::vector<int,std::allocator<int>> const&) const"},
		{function: "put", declared: "(std::__1::vector<unsigned int, std::__1::allocator<unsigned int> > const&) const", want: "(std::vector<int,std::allocator<int>> const&) const"},
		{function: "log", declared: "(char const*; __va_list_tag*)", want: "(char const*, va_list)"},
		{function: "Store<Order>::save", declared: "(Order const&; long int; Ledger*)", want: "(Ledger*)"},
		{function: "operator<<", declared: "(Stream&; int)", want: "(Stream&, int)"},
	} {
		call := debuginfo.Call{DefinedIn: `C:\build/src/store.cc`, Parameters: test.declared}
		if got := Place(&report.Frame{Function: test.function, File: "fields.def"}, call); got != (report.Place{File: "store.cc", Parameters: test.want}) {
			t.Errorf("%s%s: got %+v", test.function, test.declared, got)
		}
	}
}

func TestPlaceFromASymbol(t *testing.T) {
	for symbol, want := range map[string]string{
		"_Z4saveP5Orderm":        "(Order*, int)", // size_t on s390x
		"_Z4saveP5Orderj.isra.0": "(Order*, int)", // and on m68k
		"_ZNK3Box3getEv":         "() const",
		"save":                   "",
	} {
		if got := Place(&report.Frame{Function: FunctionName(symbol), Symbol: symbol}, debuginfo.Call{}); got != (report.Place{SymbolParameters: want}) {
			t.Errorf("%s: got %+v, want %s", symbol, got, want)
		}
	}
}
