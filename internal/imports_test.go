// Package internal has no code. Its test keeps the packages under it in the order that docs/architecture.md gives.
package internal

import (
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const ours = "corestack/internal/"

// layers are in order. A package may depend on its own layer and on those after it.
var layers = []string{
	"render", "triage", "inspect", "crash", "target", "cause", "role", "lang", "symbolize", "walk", "module", "core",
	"format", "report", "arch", "memory", "ebcdic", "secret", "disk",
}

// decoders are the packages that read a dump or a program.
var decoders = []string{ours + "format", ours + "core", ours + "arch/", "github.com/go-delve", "github.com/klauspost", "golang.org/x/arch"}

// unknownTo lists, by their prefixes, what a layer must not depend on even through others.
var unknownTo = map[string][]string{
	"render": append([]string{ours + "triage", ours + "module", ours + "walk"}, decoders...),
	"report": decoders,
	"walk":   {ours + "module", ours + "core/", ours + "format/debuginfo"},
	"cause":  {ours + "lang/"},
	"role":   {ours + "lang/"},
}

type listedPackage struct {
	ImportPath string
	// Imports are direct, and Deps are all that those lead to.
	Imports, Deps []string
}

func listPackages(t *testing.T) (packages []listedPackage) {
	listing, err := exec.Command("go", "list", "-json=ImportPath,Imports,Deps", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(strings.NewReader(string(listing))); ; {
		var p listedPackage
		if err := decoder.Decode(&p); errors.Is(err, io.EOF) {
			return packages
		} else if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
	}
}

func TestDependenciesPointDown(t *testing.T) {
	checked := 0
	for _, p := range listPackages(t) {
		for _, dependency := range p.Deps {
			checked++
			if problem := judgeDependency(p.ImportPath, dependency); problem != "" {
				t.Errorf("%s depends on %s: %s", p.ImportPath, dependency, problem)
			}
		}
		for _, imported := range p.Imports {
			if problem := judgeImport(p.ImportPath, imported); problem != "" {
				t.Errorf("%s imports %s: %s", p.ImportPath, imported, problem)
			}
		}
	}
	if checked == 0 {
		t.Fatal("no dependency was checked")
	}
}

func layerOf(path string) string {
	layer, _, _ := strings.Cut(strings.TrimPrefix(path, ours), "/")
	return layer
}

func judgeDependency(from, to string) string {
	if slices.ContainsFunc(unknownTo[layerOf(from)], func(prefix string) bool { return strings.HasPrefix(to, prefix) }) {
		return layerOf(from) + " must not know of it"
	}
	if !strings.HasPrefix(to, "corestack/") {
		return ""
	}
	upper, lower := slices.Index(layers, layerOf(from)), slices.Index(layers, layerOf(to))
	switch {
	case !strings.HasPrefix(to, ours):
		return "the product must not depend on its tools"
	case upper < 0 || lower < 0:
		return "add the new layer here and to docs/architecture.md"
	case lower < upper:
		return "that points up"
	}
	return ""
}

// judgeImport keeps each CPU and each runtime behind its list, so that adding one touches nothing else.
func judgeImport(from, to string) string {
	isListed := func(layer string) bool {
		return strings.HasPrefix(to, ours+layer+"/") && to != ours+layer+"/all" && from != ours+layer+"/all"
	}
	// Every z/OS dump is one of Language Environment, so those targets know it by name.
	isZOS := to == ours+"lang/langenv" && (from == ours+"target/zos" || from == ours+"target/ceedump")
	switch {
	case isListed("arch"):
		return "only arch/all names a CPU"
	case isListed("lang") && !isZOS:
		return "only lang/all names a runtime"
	}
	return ""
}
