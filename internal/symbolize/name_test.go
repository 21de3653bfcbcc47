package symbolize_test

import (
	"testing"

	"corestack/internal/symbolize"
)

func TestFunctionName(t *testing.T) {
	for symbol, want := range map[string]string{
		"main":                                                  "main",
		"memcpy@@GLIBC_2.14":                                    "memcpy",
		"msort_with_tmp.part.0":                                 "msort_with_tmp",
		"parse.constprop.0.isra.0.cold":                         "parse",
		"helper.lto_priv.1":                                     "helper",
		"main.(*Table).part":                                    "main.(*Table).part",
		"runtime.init.0":                                        "runtime.init.0",
		"_ZN3app5CacheIiE3getEi.cold":                           "app::Cache<int>::get",
		"_Z3maxIdET_S0_S0_":                                     "max<double>",
		"_ZNK3app4User4nameB5cxx11Ev":                           "app::User::name",
		"_ZZ3runiENKUlvE_clEv":                                  "run()::{lambda()#1}::operator()",
		"_ZN3app4main17h0123456789abcdefE":                      "app::main",
		"_ZN3app4main17h0123456789abcdefE.llvm.42":              "app::main",
		"_RNvNtCs1234_3app5store6lookup":                        "app::store::lookup",
		"_ZN3std14__rust_begin_x9_$LT$$GT$17h0123456789abcdefE": "std::__rust_begin_x::<>",
		"runtime.raise.abi0":                                    "runtime.raise",
		"00000049.plt_call.getppid@@GLIBC_2.17":                 "getppid@plt",
		"_ZN3app3runEv$plt":                                     "app::run@plt",
		"camlM__peek_81":                                        "M.peek",
		"_Zbroken":                                              "_Zbroken",
	} {
		if got := symbolize.FunctionName(symbol); got != want {
			t.Errorf("%s: got %q, want %q", symbol, got, want)
		}
	}
}

func TestZOSFunctionName(t *testing.T) {
	for symbol, want := range map[string]string{
		"@@FECBMODULE1":                        "@@FECBMODULE1",
		"_ZN2db5TableIiE4scanEl":               "db::Table<int>::scan",
		"Cache::get(int) const":                "Cache::get",
		"Less::operator()(int, int)":           "Less::operator()",
		"operator<<(Stream&, int)":             "operator<<",
		"Call<void (int)>::run(char const*...": "Call<void (int)>::run",
		"Map<std::pair<int, long>, std::al...": "Map<std::pair<int, long>, std::al...",
	} {
		if got := symbolize.ZOSFunctionName(symbol); got != want {
			t.Errorf("%s gives %s, want %s", symbol, got, want)
		}
	}
}

func FuzzNames(f *testing.F) {
	for _, symbol := range []string{"_ZZ3runiENKUlvE_clEv", "_Z3maxIdET_S0_S0_.part.0", "_RINvNtCs1234_3app5store6lookupTlB2_EE", "_ZN3std3_io17h0123456789abcdefE", "operator<<(A<int>&)"} {
		f.Add(symbol)
	}
	f.Fuzz(func(t *testing.T, symbol string) {
		if longest := max(len(symbolize.FunctionName(symbol)), len(symbolize.ZOSFunctionName(symbol))); longest > max(len(symbol), 64<<10) {
			t.Fatalf("it grows to %d bytes", longest)
		}
	})
}
