// Package expression parses what `print` is given. The syntax is a small part of C's:
//
//	expression = "*" expression | "&" expression | "(" type ")" expression | operand { suffix }
//	operand    = name | integer | "(" expression ")"
//	suffix     = "." word | "->" word | "[" expression "]"
//	type       = [ "struct" | "union" | "enum" | "class" ] name { word } { "*" }
//	name       = [ "::" ] word { "::" word }
package expression

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Expression is one of the types in this file.
type Expression interface{ isExpression() }

// Name is a variable's, or a type's.
type Name struct {
	// Qualifiers are the namespaces and classes before the Word.
	Qualifiers []string
	Word       string
	// IsAbsolute says that the name starts with two colons.
	IsAbsolute bool
}

// Integer is a literal.
type Integer struct {
	Value      uint64
	IsNegative bool
}

// Member is a.b and a->b alike, since a record and a pointer to one cannot be mistaken for each other.
type Member struct {
	Of   Expression
	Name string
}

// Subscript is a[b].
type Subscript struct{ Of, Index Expression }

// Dereference is *a.
type Dereference struct{ Of Expression }

// AddressOf is &a.
type AddressOf struct{ Of Expression }

// Cast is (T)a.
type Cast struct {
	To Type
	Of Expression
}

// Type is what a cast names. The Word of one such as unsigned long holds a space.
type Type struct {
	Name
	// IsTagged says that a keyword such as struct precedes the name, so that it is no typedef.
	IsTagged bool
	Stars    int
}

func (Name) isExpression()        {}
func (Integer) isExpression()     {}
func (Member) isExpression()      {}
func (Subscript) isExpression()   {}
func (Dereference) isExpression() {}
func (AddressOf) isExpression()   {}
func (Cast) isExpression()        {}

func (n Name) String() string {
	var text strings.Builder
	for _, qualifier := range n.Qualifiers {
		text.WriteString(qualifier + "::")
	}
	return text.String() + n.Word
}

// SyntaxError says where a text stops being an expression.
type SyntaxError struct {
	Text string
	// At is an offset into Text, and Problem what is wrong there.
	At      int
	Problem string
}

// Error is one line, which marks the place.
func (e *SyntaxError) Error() string {
	const maxShown = 60
	before := []rune(e.Text[:e.At])
	before = before[max(0, len(before)-maxShown):]
	column := utf8.RuneCountInString(e.Text[:e.At]) + 1
	return fmt.Sprintf("%s at column %d of the expression: %s<here>%.*s", e.Problem, column, string(before), maxShown, e.Text[e.At:])
}
