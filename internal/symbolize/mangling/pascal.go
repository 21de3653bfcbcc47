package mangling

import "strings"

// pascalName decodes Free Pascal's UNIT$_$CLASS_$_ROUTINE$TYPES_$$_NAME$TYPES, where the class and the
// enclosing routine are optional. A program's unit is P$NAME. The compiler keeps the names in upper case.
func pascalName(symbol string) string {
	prefix, routine, isPascal := strings.Cut(symbol, "_$$_")
	if !isPascal {
		return ""
	}
	unit, scopes, _ := strings.Cut(prefix, "$_$")
	parts := []string{strings.TrimPrefix(unit, "P$")}
	for scope := range strings.SplitSeq(scopes, "_$_") {
		if name := withoutPascalTypes(scope); name != "" {
			parts = append(parts, name)
		}
	}
	return strings.Join(append(parts, withoutPascalTypes(routine)), ".")
}

// withoutPascalTypes allows for the dollar sign that starts the name of an operator.
func withoutPascalTypes(routine string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(routine, "$"), "$")
	return name
}
