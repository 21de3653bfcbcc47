package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"corestack/internal/report"
	"corestack/tools/fixture"
)

// outputs has the type of each entry of the schema that a command prints.
var outputs = map[string]reflect.Type{
	"report":      reflect.TypeFor[report.Report](),
	"triage":      reflect.TypeFor[report.Triage](),
	"info":        reflect.TypeFor[report.Info](),
	"modules":     reflect.TypeFor[report.Modules](),
	"bundle":      reflect.TypeFor[report.Bundle](),
	"print":       reflect.TypeFor[report.Values](),
	"read":        reflect.TypeFor[report.Memory](),
	"symbolize":   reflect.TypeFor[report.Places](),
	"disassemble": reflect.TypeFor[report.Disassembly](),
	"symbols":     reflect.TypeFor[report.Symbols](),
	"dwarf":       reflect.TypeFor[report.DWARF](),
}

func publishedSchema(t *testing.T) string { return string(fixture.Read(t, "../../docs/schema.json")) }

// strictSchema refuses a field that it does not list, whereas the published one leaves room for later fields.
func strictSchema(t *testing.T) string {
	return strings.ReplaceAll(publishedSchema(t), `"properties":`, `"additionalProperties": false, "properties":`)
}

// compileSchema returns the part of a schema at a fragment, such as "#/$defs/report", or with none the whole.
func compileSchema(t *testing.T, text, fragment string) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", must(jsonschema.UnmarshalJSON(strings.NewReader(text)))); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("schema.json" + fragment)
}

func validate(schema *jsonschema.Schema, text string) error {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func TestReportsFitTheSchema(t *testing.T) {
	schema := compileSchema(t, strictSchema(t), "")
	commands := [][]string{
		{"bt", "missing"},
		{"triage", fixture.Path("m68k"), fixture.Write(t, nil, t.TempDir(), "core")},
		{"triage", t.TempDir()},
		{"run", "false"},
	}
	for _, dump := range everyDump(t) {
		commands = append(commands, []string{"info", dump})
		if !strings.Contains(dump, "recursion") {
			commands = append(commands, []string{"bt", dump, "--full", "--registers", "--explain", "--source-map", "src=" + fixture.Path("src")})
		}
	}
	for _, args := range commands {
		if err := validate(schema, corestack(append([]string{args[0], "--json"}, args[1:]...)...).stdout); err != nil {
			t.Errorf("%q: %v", args, err)
		}
	}
	madeUp := strings.Replace(corestack("bt", "--json", zosPath("o2")).stdout, `"trust":"exact"`, `"trust":"high"`, 1)
	if validate(compileSchema(t, publishedSchema(t), ""), madeUp) == nil {
		t.Error("a report with a made-up trust fits")
	}
}

func TestEachCommandFitsItsEntryOfTheSchema(t *testing.T) {
	published := compileSchema(t, publishedSchema(t), "")
	core, program := fixture.Path("sparc64", "orders.core"), fixture.Path("sparc64", "orders")
	dump, text := zosPath("le31-u4039"), fixture.Path("..", "ceedump", "job-output.txt")
	zip := filepath.Join(t.TempDir(), "crash.zip")
	for command, runs := range map[string][][]string{
		"info":        {{core}, {dump}, {text}},
		"modules":     {{core}, {dump}, {text}},
		"bundle":      {{core, "-o", zip}, {dump, "-o", zip}, {text, "-o", zip}},
		"print":       {{core, "customer", "nonsense"}},
		"read":        {{core, "main"}, {core, "main", "0x10000"}, {dump, "pc"}, {text, "21902010"}},
		"symbolize":   {{program, "0x100190", "0"}, {program}, {core, "main"}, {dump, "pc"}},
		"disassemble": {{core}, {program, "main"}, {fixture.Path("m68k", "hook.core")}, {dump}, {text}},
		"symbols":     {{program}, {core}, {dump}, {fixture.Path("sparc64", "chain.stripped")}},
		"dwarf":       {{program, "0x100190"}, {program, "0x100190", "--attr", "DW_AT_name"}},
	} {
		entry := compileSchema(t, strictSchema(t), "#/$defs/"+command)
		for _, args := range runs {
			printed := corestack(append([]string{command, "--json"}, args...)...).stdout
			for _, schema := range []*jsonschema.Schema{entry, published} {
				if err := validate(schema, printed); err != nil {
					t.Errorf("%s %q: %v", command, args, err)
				}
			}
		}
	}
}

func TestAnswersBesideAnErrorFitTheSchema(t *testing.T) {
	got := piped([]byte("0x100190\nnonsense\n"), "symbolize", "--json", fixture.Path("sparc64", "orders"))
	expectText(t, got.stdout, `"addresses"`, `"error"`)
	for _, text := range []string{strictSchema(t), publishedSchema(t)} {
		if err := validate(compileSchema(t, text, ""), got.stdout); err != nil {
			t.Error(err)
		}
	}
}

// enumValues reads the string constants of internal/report from its source, and lists them by the name of their type.
func enumValues(t *testing.T) map[string][]string {
	values := map[string][]string{}
	for _, path := range matching(t, "../../internal/report/*.go") {
		for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), path, nil, 0))) {
			spec, isSpec := node.(*ast.ValueSpec)
			if !isSpec || len(spec.Values) != 1 {
				continue
			}
			typeName, isNamed := spec.Type.(*ast.Ident)
			literal, isLiteral := spec.Values[0].(*ast.BasicLit)
			if isNamed && isLiteral && literal.Kind == token.STRING {
				values[typeName.Name] = append(values[typeName.Name], must(strconv.Unquote(literal.Value)))
			}
		}
	}
	return values
}

// jsonFields returns the type of each field of a struct, by its name in JSON.
func jsonFields(structType reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range structType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			maps.Copy(fields, jsonFields(withoutPointer(field.Type)))
		case field.IsExported() && name != "-":
			fields[name] = withoutPointer(field.Type)
		}
	}
	return fields
}

func withoutPointer(goType reflect.Type) reflect.Type {
	if goType.Kind() == reflect.Pointer {
		return goType.Elem()
	}
	return goType
}

// vocabulary is what the schema lists: the names of fields, and the values that it allows for each Go type.
type vocabulary struct {
	fields []string
	values map[string][]string
}

// compare checks that a part of the schema has the same fields as a type, all the way down, and notes what it lists.
func (v *vocabulary) compare(t *testing.T, path string, goType reflect.Type, schema *jsonschema.Schema) {
	for schema.Ref != nil {
		schema = schema.Ref
	}
	switch {
	case schema.Enum != nil:
		for _, value := range schema.Enum.Values {
			v.values[goType.Name()] = append(v.values[goType.Name()], value.(string))
		}
	case schema.Items2020 != nil:
		v.compare(t, path+"[]", withoutPointer(goType.Elem()), schema.Items2020)
	case goType.Kind() == reflect.Struct:
		fields := jsonFields(goType)
		expectAll(t, "the schema's fields of "+path, slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(maps.Keys(fields)))
		for name, property := range schema.Properties {
			if fieldType, isField := fields[name]; isField {
				v.fields = append(v.fields, name)
				v.compare(t, path+"."+name, fieldType, property)
			}
		}
	}
}

func sortedSet(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func TestTheSchemaAndTheDocsListEveryFieldAndValue(t *testing.T) {
	// The status "failed" belongs to the object that stands in for a report, which has no type in internal/report.
	listed := vocabulary{values: map[string][]string{"Status": {string(report.Failed)}}}
	for name, goType := range outputs {
		listed.compare(t, name, goType, compileSchema(t, publishedSchema(t), "#/$defs/"+name))
	}
	enums := enumValues(t)
	if !slices.Contains(enums["Trust"], "exact") {
		t.Fatalf("the constants were not found: %v", enums)
	}
	words := listed.fields
	for typeName, values := range enums {
		expectAll(t, "the schema's values of "+typeName, sortedSet(listed.values[typeName]), sortedSet(values))
		words = append(words, values...)
	}

	// json.md links to the other pages for the tables of these values and fields.
	var documented []string
	for _, page := range []string{"json.md", "causes.md", "waits.md", "signatures.md", "disassembly.md"} {
		documented = append(documented, wordsInCode(string(fixture.Read(t, "../../docs/"+page)))...)
	}
	for _, word := range sortedSet(words) {
		if !slices.Contains(documented, word) {
			t.Errorf("docs/json.md does not explain `%s`", word)
		}
	}
}
