package main

import (
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"corestack/tools/fixture"
)

func TestOutputFitsTheSchema(t *testing.T) {
	// The published one leaves room for later fields. Here a field that it lacks is a fault.
	strict := strings.ReplaceAll(string(fixture.Read(t, "../../docs/schema.json")), `"properties":`, `"additionalProperties": false, "properties":`)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(strict))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("schema.json", document) != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	validate := func(text string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			return err
		}
		return schema.Validate(value)
	}
	commands := [][]string{{"bt", "missing"}, {"triage", fixture.Path("m68k"), fixture.Write(t, nil, t.TempDir(), "core")}, {"triage", t.TempDir()}, {"run", "false"}}
	for _, dump := range everyDump(t) {
		if !strings.Contains(dump, "recursion") {
			commands = append(commands, []string{"bt", dump, "--full", "--registers", "--explain", "--source-map", "src=" + fixture.Path("src")})
		}
	}
	for _, args := range commands {
		if err := validate(corestack(append([]string{args[0], "--json"}, args[1:]...)...).stdout); err != nil {
			t.Errorf("%q: %v", args, err)
		}
	}
	if validate(strings.Replace(corestack("bt", "--json", zosPath("o2")).stdout, `"trust":"exact"`, `"trust":"high"`, 1)) == nil {
		t.Error("a report with a made-up trust fits")
	}
}
