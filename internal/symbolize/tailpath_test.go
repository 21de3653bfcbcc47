package symbolize

import (
	"strings"
	"testing"

	"corestack/internal/walk/flow"
)

// graphOf makes a jump of each word, from its first letter to its second. The first function is a, the goal is z, and ? is anywhere.
func graphOf(words []string) *tailGraph {
	nodes := map[byte]*tailNode{}
	for _, name := range []byte("abcdz?") {
		nodes[name] = &tailNode{}
	}
	for i, word := range words {
		from := nodes[word[0]]
		from.jumps = append(from.jumps, tailJump{Transfer: flow.Transfer{At: uint64(i)}, from: from, to: nodes[word[1]]})
	}
	return &tailGraph{first: nodes['a'], goal: nodes['z'], anywhere: nodes['?']}
}

func TestOnlyJumpsOnEveryPathAreShown(t *testing.T) {
	for jumps, want := range map[string]string{
		"ab bc cz":          "ab bc cz",
		"ad ab bz":          "ab bz",
		"ab ac bz cz":       "",
		"az az":             "",
		"ab bc bc cz":       "ab cz",
		"ab ba bz":          "ab bz",
		"ab b?":             "ab b?",
		"a? ab bz":          "",
		"ab bc bd cz d?":    "ab",
		"ab bc":             "",
		"ab ac bd cd dz ad": "dz",
	} {
		words := strings.Fields(jumps)
		var got []string
		for _, jump := range graphOf(words).unavoidableJumps() {
			got = append(got, words[jump.At])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", jumps, got, want)
		}
	}
}
