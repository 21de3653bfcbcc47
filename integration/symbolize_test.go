//go:build integration

package integration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"corestack/internal/report"
	analysis "corestack/internal/target"
	"corestack/tools/guest"
)

func TestSymbolizeMatchesLLVM(t *testing.T) {
	x := target{ABI: bigAndLittle()[1], T: t}
	libc := x.library("libc.so.6")
	id := string(x.open(libc).BuildID)
	rust := filepath.Join(t.TempDir(), "ledger")
	_, err := guest.Command("", "rustc", "-g", "-O", "-o", rust, "testdata/ledger.rs")
	x.check(err)
	// LLVM takes symbols from the file that it is given, and so gets libc's debug file.
	x.compareSymbolize(libc, filepath.Join("/usr/lib/debug/.build-id", id[:2], id[2:]+".debug"))
	x.compareSymbolize(x.library("libasan.so"), x.library("libasan.so"))
	x.compareSymbolize(rust, rust)
}

func (t target) compareSymbolize(path, withSymbols string) {
	const samples = 10_000
	text, random := t.open(path).Section(".text"), rand.New(rand.NewPCG(6, 7))
	addrs, args := []uint64(nil), []string{"--output-style=JSON", "-f", "-i", "--no-demangle", "-e", withSymbols}
	for range samples {
		addrs = append(addrs, text.Addr+random.Uint64N(text.Size))
		args = append(args, fmt.Sprintf("%#x", addrs[len(addrs)-1]))
	}
	output, err := guest.Command("", "llvm-addr2line", args...)
	t.check(err)
	var wanted []llvmPlace
	t.check(json.Unmarshal([]byte(output), &wanted))
	got := t.placesOf(path, addrs, analysis.Options{})

	// Which of a function's aliases to show is a matter of taste.
	startsAt := map[string]bool{}
	for line := range strings.Lines(t.tool("nm", withSymbols)) {
		if fields := strings.Fields(line); len(fields) == 3 {
			startsAt[fmt.Sprint(fields[2], report.Address(t.hex(fields[0])))] = true
		}
	}
	var places tally
	var aliases int
	for i, place := range got.Addresses {
		want := wanted[i].Symbol
		same := len(want) == len(place.Frames)
		for depth := 0; same && depth < len(want); depth++ {
			frame, name := place.Frames[depth], want[depth].FunctionName
			// LLVM does not qualify a name that has no mangled form.
			isName := cmp.Or(frame.Symbol, frame.Function) == name || frame.Symbol == "" && strings.HasSuffix(frame.Function, "::"+name)
			isAlias := !isName && frame.Entry != nil && startsAt[fmt.Sprint(name, *frame.Entry)]
			if same = frame.Line == want[depth].Line && (isName || isAlias); isAlias {
				aliases++
			}
		}
		places.compare(t, same, "%v: got %+v, want %+v", place.Address, *place.Frames[len(place.Frames)-1], want)
	}
	t.Logf("%s: %d differ only in the alias", filepath.Base(path), aliases)
	places.require(t, "addresses", samples, 0.001)
}
