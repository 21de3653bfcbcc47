package symbolize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"corestack/internal/format/debuginfo"
	"corestack/internal/report"
)

// Place returns what tells a function from others of its name. It is the same on every CPU, at every
// level of optimization and in every build folder. call is what DWARF says of the frame, if anything.
func Place(frame *report.Frame, call debuginfo.Call) report.Place {
	place := report.Place{File: baseName(cmp.Or(call.DefinedIn, frame.File))}
	if frame.IsScript() {
		// Python 3.12 has stopped making a function of a comprehension.
		place.QualifiedName = comprehension().ReplaceAllString(frame.QualifiedName, "")
		return place
	}
	if list, qualifier, ok := cutList(call.Parameters); ok {
		types := strings.Split(list, debuginfo.ParameterSeparator)
		place.Parameters = spellParameters(frame.Function, types, qualifier)
	} else {
		place.SymbolParameters = symbolParameters(frame.Function, demangledWithParameters(withoutCloneSuffix(frame.Symbol)))
	}
	return place
}

// ZOSPlace is Place for z/OS. A program in COBOL or assembler is one routine, so its place is the statement.
func ZOSPlace(frame *report.Frame) report.Place {
	if slices.Contains([]string{"", "COBOL", "Assembler"}, frame.Language) {
		place := report.Place{Statement: strings.TrimLeft(frame.Statement, "0")}
		if frame.Offset != nil {
			place.Offset = frame.Offset.String()
		}
		return place
	}
	place := report.Place{SymbolParameters: symbolParameters(frame.Function, cmp.Or(demangledWithParameters(frame.Symbol), frame.Symbol))}
	// A unit that has no name goes by its first routine's, which is no file.
	if strings.Contains(frame.CompileUnit, ".") && !strings.Contains(frame.CompileUnit, "...") {
		unit := strings.Trim(baseName(frame.CompileUnit), "')")
		place.File = unit[strings.LastIndex(unit, "(")+1:] // of a data set, the member
	}
	return place
}

// baseName also takes a path from a build on Windows.
func baseName(file string) string {
	if file == "" {
		return ""
	}
	return path.Base(strings.ReplaceAll(file, `\`, "/"))
}

// cutList splits a declaration into what is inside its last parentheses, and what follows them.
func cutList(declaration string) (list, qualifier string, ok bool) {
	end := strings.LastIndex(declaration, ")")
	depth := 0
	for i := end; i >= 0; i-- {
		switch declaration[i] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			return declaration[i+1 : end], declaration[end+1:], true
		}
	}
	return "", "", false
}

// symbolParameters takes the types from a demangled name. That has lost its typedefs, so all integers count as one type.
func symbolParameters(function, declaration string) string {
	list, qualifier, ok := cutList(declaration)
	if !ok || strings.Contains(qualifier, "::") {
		return ""
	}
	var types []string
	depth, start := 0, 0
	for i, c := range list + "," {
		switch {
		case c == '<' || c == '(':
			depth++
		case c == '>' || c == ')':
			depth--
		case c == ',' && depth == 0:
			types = append(types, anyInteger().ReplaceAllString(list[start:i], "int"))
			start = i + 1
		}
	}
	return spellParameters(function, types, qualifier)
}

func spellParameters(function string, types []string, qualifier string) string {
	const longest = 400
	_, templateArguments, isTemplate := strings.Cut(strings.ReplaceAll(function, "operator<", "operator"), "<")
	isTemplate = isTemplate && strings.Contains(templateArguments, ">")
	var spelled []string
	for _, t := range types {
		t = canonicalType(t)
		// The instances of a template are one function, so what may depend on its arguments is left out.
		isDependent := isTemplate && mayDependOn(t, templateArguments)
		if t != "" && !isDependent {
			spelled = append(spelled, t)
		}
	}
	text := "(" + strings.Join(spelled, ", ") + ")" + qualifier
	return strings.ToValidUTF8(text[:min(len(text), longest)], "?")
}

var builtInWords = []string{"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"}

func mayDependOn(parameter, templateArguments string) bool {
	arguments := identifiers(templateArguments)
	return slices.ContainsFunc(identifiers(parameter), func(word string) bool {
		isCommon := word == "const" || word == "std"
		return slices.Contains(builtInWords, word) || !isCommon && slices.Contains(arguments, word)
	})
}

func identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

var (
	anyInteger = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:unsigned |long )*(?:long|int)(?: (?:unsigned|long|int))*\b`)
	})
	comprehension = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<(list|set|dict)comp>\.`) })
	numberSuffix  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(\d+)[ulUL]+\b`) })
	// gcc's spellings of the integers, and the inner namespaces of the C++ libraries.
	respelling = strings.NewReplacer(
		"long long unsigned int", "unsigned long long", "long unsigned int", "unsigned long", "short unsigned int", "unsigned short",
		"long int", "long", "short int", "short", "__cxx11::", "", "__1::", "")
	// vaLists are what va_list has become once it is a parameter, on the CPUs where that is not its own name.
	vaLists = []string{"__va_list_tag*", "std::__va_list", "__gnuc_va_list", "typedef __va_list_tag __va_list_tag*"}
)

// canonicalType spells a type the same way for every compiler and CPU.
func canonicalType(spelled string) string {
	spelled = respelling.Replace(strings.TrimSpace(spelled))
	if slices.Contains(vaLists, spelled) {
		return "va_list"
	}
	name, arguments, isTemplate := strings.Cut(spelled, "<")
	if !isTemplate {
		return spelled
	}
	// A template's arguments have lost their typedefs.
	end := strings.LastIndex(arguments, ">") + 1
	inner := anyInteger().ReplaceAllString(arguments[:end], "int")
	inner = numberSuffix().ReplaceAllString(inner, "$1")
	inner = strings.ReplaceAll(inner, "const", "") // compilers differ in where they put it
	return name + "<" + strings.ReplaceAll(inner, " ", "") + arguments[end:]
}
