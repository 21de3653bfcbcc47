package expression

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxLength bounds an expression, in bytes, and so also how deep it can nest.
const MaxLength = 4096

// The words that can only be part of a type.
var (
	tagWords       = []string{"struct", "union", "enum", "class"}
	qualifierWords = []string{"const", "volatile"}
	builtinWords   = []string{"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned"}
)

type parser struct {
	text string
	// rest are the tokens that have not been taken. The one at the end never is.
	rest []token
}

// Parse returns a *SyntaxError for a text that is no expression.
func Parse(text string) (Expression, error) {
	if len(text) > MaxLength {
		return nil, &SyntaxError{Text: text, At: MaxLength, Problem: fmt.Sprintf("the limit of %d bytes is reached", MaxLength)}
	}
	p := &parser{text: text, rest: tokenize(text)}
	whole, err := p.expression()
	if err == nil && p.next().text != "" {
		err = p.expected("., -> or [ (there is no arithmetic, and no call)")
	}
	return whole, err
}

func (p *parser) next() token { return p.rest[0] }

func (p *parser) take() token {
	taken := p.next()
	p.rest = p.rest[1:]
	return taken
}

// accept takes the next token if it is one of these.
func (p *parser) accept(texts ...string) bool {
	isNext := slices.Contains(texts, p.next().text)
	if isNext {
		p.take()
	}
	return isNext
}

func (p *parser) require(text string) error {
	if !p.accept(text) {
		return p.expected(text)
	}
	return nil
}

func (p *parser) expected(what string) error {
	return &SyntaxError{Text: p.text, At: p.next().at, Problem: "expected " + what}
}

func (p *parser) expression() (Expression, error) {
	switch {
	case p.accept("*"):
		of, err := p.expression()
		return Dereference{Of: of}, err
	case p.accept("&"):
		of, err := p.expression()
		return AddressOf{Of: of}, err
	case p.isAtCast():
		return p.cast()
	}
	operand, err := p.operand()
	if err != nil {
		return nil, err
	}
	return p.suffixes(operand)
}

// isAtCast looks ahead. With no binary operators, a name in parentheses is a type exactly if an operand follows.
func (p *parser) isAtCast() bool {
	ahead := *p
	if !ahead.accept("(") {
		return false
	}
	if slices.Contains(slices.Concat(tagWords, qualifierWords, builtinWords), ahead.next().text) {
		return true
	}
	named, err := ahead.typeName()
	if err != nil || !ahead.accept(")") {
		return false
	}
	after := ahead.next()
	return named.Stars > 0 || after.isWord() || after.isNumber() || ahead.accept("(", "*", "&", "-", "::")
}

func (p *parser) cast() (Expression, error) {
	p.take()
	to, err := p.typeName()
	if err != nil {
		return nil, err
	}
	if err := p.require(")"); err != nil {
		return nil, err
	}
	of, err := p.expression()
	return Cast{To: to, Of: of}, err
}

func (p *parser) typeName() (named Type, err error) {
	p.skipQualifiers()
	named.IsTagged = p.accept(tagWords...)
	var words []string
	for slices.Contains(builtinWords, p.next().text) {
		words = append(words, p.take().text)
		p.skipQualifiers()
	}
	named.Word = strings.Join(words, " ")
	if words == nil {
		named.Name, err = p.name()
	}
	p.skipQualifiers()
	for p.accept("*") {
		named.Stars++
		p.skipQualifiers()
	}
	return named, err
}

func (p *parser) skipQualifiers() {
	for slices.Contains(qualifierWords, p.next().text) {
		p.take()
	}
}

func (p *parser) operand() (Expression, error) {
	switch next := p.next(); {
	case p.accept("("):
		inner, err := p.expression()
		if err != nil {
			return nil, err
		}
		return inner, p.require(")")
	case next.isNumber(), next.text == "-":
		return p.integer()
	}
	return p.name()
}

func (p *parser) integer() (Expression, error) {
	isNegative := p.accept("-")
	digits := strings.TrimRight(p.next().text, "uUlL")
	value, err := strconv.ParseUint(digits, 0, 64)
	if err != nil || isNegative && value > 1<<63 {
		return nil, p.expected("an integer of at most 64 bits")
	}
	p.take()
	if isNegative {
		value = -value
	}
	return Integer{Value: value, IsNegative: isNegative}, nil
}

func (p *parser) name() (Name, error) {
	name := Name{IsAbsolute: p.accept("::")}
	for p.next().isWord() {
		name.Word = p.take().text
		if !p.accept("::") {
			return name, nil
		}
		name.Qualifiers = append(name.Qualifiers, name.Word)
	}
	return name, p.expected("a name")
}

func (p *parser) suffixes(operand Expression) (Expression, error) {
	for {
		switch {
		case p.accept(".", "->"):
			if !p.next().isWord() {
				return nil, p.expected("a member's name")
			}
			operand = Member{Of: operand, Name: p.take().text}
		case p.accept("["):
			index, err := p.expression()
			if err != nil {
				return nil, err
			}
			if err := p.require("]"); err != nil {
				return nil, err
			}
			operand = Subscript{Of: operand, Index: index}
		default:
			return operand, nil
		}
	}
}
