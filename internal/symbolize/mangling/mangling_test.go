package mangling_test

import (
	"strings"
	"testing"

	"corestack/internal/format/debuginfo"
	"corestack/internal/symbolize/mangling"
)

// The symbols are those of gfortran, GNAT and gdc 12, Free Pascal 3.2 and OCaml 4.13, or follow their documented schemes.
var symbols = map[string]string{
	"__grid_MOD_relax": "grid::relax",

	"_ada_prog":                                   "prog",
	"gnat__sockets__receive_socket__2":            "gnat.sockets.receive_socket",
	"ada__strings__wide_unbounded__Omultiply__2":  `ada.strings.wide_unbounded."*"`,
	"system__perfect_hash_generators__wt__initXn": "system.perfect_hash_generators.wt.init",

	"_D4shop4Till3payMFPiZi":                    "shop.Till.pay",
	"_D4shop__T5twiceTPiZQkFQgZi":               "shop.twice",
	"_D4shop5outerFiZ5innerMFZv":                "shop.outer.inner",
	"_D4shop__T3BoxVii3VAyaa2_6869ZQu3getMxFZi": "shop.Box.get",
	"_Dmain": "D main",

	"P$P_$$_INNER":                        "P.INNER",
	"SYSTEM_$$_SWAP$INT64$$INT64":         "SYSTEM.SWAP",
	"SYSTEM$_$TOBJECT_$__$$_FREEINSTANCE": "SYSTEM.TOBJECT.FREEINSTANCE",
	"SYSTEM$_$STR_REAL$SMALLINT$SMALLINT$EXTENDED$TREAL_TYPE$OPENSTRING_$$_K_COMP$crc4E37563F": "SYSTEM.STR_REAL.K_COMP",

	"camlM__peek_81":            "M.peek",
	"camlStdlib__List.map2_412": "Stdlib.List.map2",
	"camlStdlib__$5e_139":       "Stdlib.^",
	"camlM__entry":              "M.entry",

	// These are C's.
	"caml_alloc": "", "camlIsh": "", "list__append": "", "_DYNAMIC": "", "_D9short": "", "relax_": "", "__init_MOD_": "",
}

func TestSourceName(t *testing.T) {
	for symbol, want := range symbols {
		if got := mangling.SourceName(symbol); got != want {
			t.Errorf("%s: got %q, want %q", symbol, got, want)
		}
	}
}

func TestSourceNameWithDWARF(t *testing.T) {
	ada := debuginfo.Call{Language: debuginfo.Ada}
	for _, c := range []struct {
		symbol   string
		function debuginfo.Call
		want     string
	}{
		{symbol: "prog__ledger__post.0", function: ada, want: "prog.ledger.post"},
		{symbol: "prog__workerTKB", function: ada, want: "prog.worker"},
		{symbol: "prog__B_2__inner.3", function: ada, want: "prog.inner"},
		{symbol: "prog___elabb", function: ada},
		{symbol: "MAIN__", function: debuginfo.Call{Language: debuginfo.Fortran, Name: "solver"}, want: "solver"},
		{symbol: "__grid_MOD_relax", function: debuginfo.Call{Language: debuginfo.Fortran, Name: "relax"}, want: "grid::relax"},
		{symbol: "prog__ledger", function: debuginfo.Call{Language: debuginfo.C, Name: "prog__ledger"}},
	} {
		if got := mangling.SourceNameOf(c.symbol, c.function); got != c.want {
			t.Errorf("%s: got %q, want %q", c.symbol, got, c.want)
		}
	}
}

func FuzzSourceNames(f *testing.F) {
	for symbol := range symbols {
		f.Add(symbol)
	}
	f.Add("_D" + strings.Repeat("1aFS", 5000))
	f.Add("_D1a__T1bVAiA999999999999nZ")
	f.Fuzz(func(t *testing.T, symbol string) {
		const longest = 256 << 10
		if name := mangling.SourceName(symbol); len(name) > max(2*len(symbol), longest) {
			t.Fatalf("it grows to %d bytes", len(name))
		}
	})
}
