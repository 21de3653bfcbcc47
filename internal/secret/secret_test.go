package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestBlank(t *testing.T) {
	// A bar separates the arguments.
	for command, want := range map[string]string{
		"app|--token=abc|--case=refund":                 "app|--token=***|--case=refund",
		"app|--password|two words|--case|refund":        "app|--password|***|--case|refund",
		"app|--api-key=two words":                       "app|--api-key=***",
		"app|-Ddb.adminPassword=abc|-Dx=1":              "app|-Ddb.adminPassword=***|-Dx=1",
		"env|PGPASSWORD=abc|AWS_SECRET_ACCESS_KEY=d|go": "env|PGPASSWORD=***|AWS_SECRET_ACCESS_KEY=***|go",
		"docker|--env=GITHUB_TOKEN=abc":                 "docker|--env=GITHUB_TOKEN=***",
		"app|https://me:abc@db/x|ssh://git@host":        "app|https://***@db/x|ssh://***@host",
		"app|--db=postgres://me:a@b@db/x":               "app|--db=postgres://***@db/x",
		"app|redis://:ab/c@db":                          "app|redis://***@db",
		"app|https://me:cut-of":                         "app|https://***",
		"curl|https://h/x?access_token=abc&page=2":      "curl|https://h/x?access_token=***&page=2",
		"curl|-H|Authorization: Bearer abc|url":         "curl|-H|Authorization: ***|url",
		`app|{"user":"me","password":"a b"}`:            `app|{"user":"me","password":"***"}`,
		"sh|-c|TOKEN=abc ./t --secret 'a b' --case=x":   "sh|-c|TOKEN=*** ./t --secret '***' --case=x",
	} {
		if got := strings.Join(Blank(strings.Split(command, "|")), "|"); got != want {
			t.Errorf("%s gives %s, want %s", command, got, want)
		}
	}
}

func TestHarmlessArgumentsStay(t *testing.T) {
	harmless := []string{
		"token_test", "parse", "--gtest_filter=Token.Key", "auth::token::expires", "--key-file=a.pem", "--password-stdin", "file",
		"--no-password", "db", "--monkey=1", "--bypass=1", "--token", "--verbose", "http://localhost:8080", "http://h:80/a@b", "http://[::1]:80", "the key is lost",
	}
	if got := Blank(harmless); !slices.Equal(got, harmless) {
		t.Errorf("got %q", got)
	}
}

func TestMaskKeepsLengths(t *testing.T) {
	command := []string{"app", "--key", "abcde", "ftp://me:x@h"}
	if got, want := Mask(command), []string{"app", "--key", "*****", "ftp://****@h"}; !slices.Equal(got, want) {
		t.Errorf("masked: %q", got)
	}
	if got, want := InArguments(command), []string{"abcde", "me:x"}; !slices.Equal(got, want) {
		t.Errorf("secrets: %q", got)
	}
}

func TestEraser(t *testing.T) {
	e := NewEraser()
	for _, value := range []string{"0123456789abcdefghijklmnopqrstuv", "hunter2-x", "short", "/opt/build/lib:/opt/private/tools"} {
		e.Add(value)
	}
	e.Spare("/opt/build/lib/libx.so")
	for memory, want := range map[string]string{
		"=0123456789abcdefghijklmnopqrstuv\x00": "=********************************\x00",
		"\xffghijklmnopqrstuv\xff":              "\xff****************\xff",
		"only 89abcdef of it":                   "only 89abcdef of it",
		"a hunter2-x, a short one":              "a *********, a short one",
		"/opt/build/lib/libx.so":                "/opt/build/lib/libx.so",
		"in /opt/private/tools":                 "in ******************",
	} {
		data := []byte(memory)
		e.Erase(data)
		if string(data) != want {
			t.Errorf("%q gives %q, want %q", memory, data, want)
		}
	}
}

func TestBlankLiterals(t *testing.T) {
	got := BlankLiterals([]string{`char api_key[] = "a\"b", name[] = "key";`, `password := "abc"`, `if (token == "end")`, `const TOKEN: &str = "abc";`})
	want := []string{`char api_key[] = "***", name[] = "key";`, `password := "***"`, `if (token == "end")`, `const TOKEN: &str = "***";`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
