package mangling

import (
	"slices"
	"strings"
)

// GNAT spells a name in lower case, with two underscores for a dot. What it adds is in upper case or digits; see its exp_dbug.ads.

// libraryLevel starts the symbol of a subprogram that is in no package, as the main program is.
const libraryLevel = "_ada_"

// adaOperators go by what follows the O that starts an operator's name.
var adaOperators = map[string]string{
	"abs": "abs", "and": "and", "mod": "mod", "not": "not", "or": "or", "rem": "rem", "xor": "xor",
	"eq": "=", "ne": "/=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
	"add": "+", "subtract": "-", "concat": "&", "multiply": "*", "divide": "/", "expon": "**",
}

// adaLibraryName decodes the symbols that can only be Ada's.
func adaLibraryName(symbol string) string {
	root, _, isQualified := strings.Cut(symbol, "__")
	isPredefined := isQualified && slices.Contains([]string{"ada", "gnat", "interfaces", "system"}, root)
	if !isPredefined && !strings.HasPrefix(symbol, libraryLevel) {
		return ""
	}
	return adaName(symbol)
}

func adaName(symbol string) string {
	symbol = strings.TrimPrefix(symbol, libraryLevel)
	// A leading or a triple underscore marks what was exported under another name, or what the compiler generated.
	if strings.HasPrefix(symbol, "_") || strings.Contains(symbol, "___") {
		return ""
	}
	symbol, _, _ = strings.Cut(symbol, ".") // the number of a nested subprogram
	var parts []string
	for part := range strings.SplitSeq(symbol, "__") {
		part = withoutAdaSuffix(part)
		isOverloadNumber := strings.Trim(part, "0123456789_") == ""
		isBlock := strings.HasPrefix(part, "B_")
		operator, isOperator := strings.CutPrefix(part, "O")
		switch {
		case isOverloadNumber || isBlock:
		case isOperator && adaOperators[operator] != "":
			parts = append(parts, `"`+adaOperators[operator]+`"`)
		default:
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ".")
}

// withoutAdaSuffix drops the marks of a package's body, of a task and of a protected subprogram.
func withoutAdaSuffix(part string) string {
	if name, nesting, isInBody := strings.Cut(part, "X"); isInBody && strings.Trim(nesting, "bn") == "" {
		part = name
	}
	for _, mark := range []string{"TKB", "TK", "TB", "PT", "N", "P"} {
		if name, isMarked := strings.CutSuffix(part, mark); isMarked && name == strings.ToLower(name) {
			return name
		}
	}
	return part
}
