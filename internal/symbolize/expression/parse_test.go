package expression

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// bracketed shows how an expression was grouped.
func bracketed(e Expression) string {
	switch e := e.(type) {
	case Name:
		if e.IsAbsolute {
			return "::" + e.String()
		}
		return e.String()
	case Integer:
		return fmt.Sprint(int64(e.Value))
	case Member:
		return fmt.Sprintf("member(%s, %s)", bracketed(e.Of), e.Name)
	case Subscript:
		return fmt.Sprintf("index(%s, %s)", bracketed(e.Of), bracketed(e.Index))
	case Dereference:
		return fmt.Sprintf("target(%s)", bracketed(e.Of))
	case AddressOf:
		return fmt.Sprintf("address(%s)", bracketed(e.Of))
	case Cast:
		return fmt.Sprintf("cast(%s%s, %s)", e.To, strings.Repeat("*", e.To.Stars), bracketed(e.Of))
	}
	return "?"
}

func TestGroupingIsThatOfC(t *testing.T) {
	for text, want := range map[string]string{
		" größe ":                         "größe",
		"::a::b<int, c<d> >::e":           "::a::b<int, c<d> >::e",
		"*a->b.c[2]":                      "target(index(member(member(a, b), c), 2))",
		"(*a).b":                          "member(target(a), b)",
		"&a[b[0x10]]":                     "address(index(a, index(b, 16)))",
		"a[-1][010][7UL]":                 "index(index(index(a, -1), 8), 7)",
		"(a)":                             "a",
		"(a)[1]":                          "index(a, 1)",
		"(a)b":                            "cast(a, b)",
		"(a)(b)":                          "cast(a, b)",
		"(a)*b":                           "cast(a, target(b))",
		"(a)-1":                           "cast(a, -1)",
		"*(const unsigned long *const)&a": "target(cast(unsigned long*, address(a)))",
		"(struct ns::a **)b.c":            "cast(ns::a**, member(b, c))",
	} {
		if got, err := Parse(text); err != nil || bracketed(got) != want {
			t.Errorf("%s is %s, %v; want %s", text, bracketed(got), err, want)
		}
	}
}

func TestAnErrorPointsAtThePlace(t *testing.T) {
	for _, marked := range []string{
		"<here>", "a-><here>", "a.<here>1", "a[1<here>", "a[<here>]", "(int<here>", "(int)<here>", "(char *)<here>", "a <here>+ 1",
		"f<here>(1)", "a <here>= 1", "é <here>b", "<here>1x", "<here>99999999999999999999", "-<here>a", "a::<here>", "(a<here>", "a<here>)", `<here>"a"`,
	} {
		_, err := Parse(strings.Replace(marked, "<here>", "", 1))
		before, _, _ := strings.Cut(marked, "<here>")
		place := fmt.Sprintf("at column %d of the expression: %s", len([]rune(before))+1, marked)
		if err == nil || !strings.HasSuffix(err.Error(), place) {
			t.Errorf("got %v, want one that ends with %q", err, place)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"*(struct a<b>::c *)&d->e[f[-1]].g", strings.Repeat("(", MaxLength), strings.Repeat("a<", MaxLength)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if _, isSyntax := errors.AsType[*SyntaxError](err); err != nil && (!isSyntax || len(err.Error()) > 1000) {
			t.Fatalf("the error is %v", err)
		}
		if err == nil && strings.HasPrefix(bracketed(parsed), "?") {
			t.Fatal("there is neither an expression nor an error")
		}
	})
}
