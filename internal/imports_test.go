package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers are as in docs/architecture.md. A package may import its own layer and those after it.
var layers = []string{"render", "triage", "crash", "target", "lang", "symbolize", "walk", "module", "core", "report", "format", "arch", "memory", "ebcdic", "secret", "disk"}

// forbidden narrows that, where the design says that a layer is ignorant of another.
var forbidden = map[string][]string{
	"render": {"triage", "crash", "symbolize", "walk", "module", "core", "format"},
	"walk":   {"module", "core/", "format/object", "format/debuginfo"},
}

func TestImportsPointDown(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if target, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "corestack/"); ours {
				checked++
				if problem := judgeImport(filepath.ToSlash(filepath.Dir(path)), target); problem != "" {
					t.Errorf("%s imports %s: %s", path, target, problem)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func judgeImport(from, target string) string {
	to, internal := strings.CutPrefix(target, "internal/")
	fromLayer, _, _ := strings.Cut(from, "/")
	toLayer, sub, _ := strings.Cut(to, "/")
	switch {
	case !internal:
		return "the product must not depend on its tools"
	case !slices.Contains(layers, fromLayer) || !slices.Contains(layers, toLayer):
		return "add the new layer here and to docs/architecture.md"
	case slices.Index(layers, toLayer) < slices.Index(layers, fromLayer):
		return "that points up"
	case slices.ContainsFunc(forbidden[fromLayer], func(prefix string) bool { return strings.HasPrefix(to, prefix) }):
		return fromLayer + " must not know of it"
	case toLayer == "arch" && sub != "" && sub != "all" && from != "arch/all":
		return "only arch/all names a CPU"
	}
	return ""
}
