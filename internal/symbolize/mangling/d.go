package mangling

import (
	"strconv"
	"strings"
)

// dName decodes the qualified name in a symbol of D, without its types and template arguments. The
// grammar is in the "Application Binary Interface" chapter of the language's specification.
func dName(symbol string) string {
	if symbol == "_Dmain" {
		return "D main" // as DWARF has it; main itself is the runtime's
	}
	if !strings.HasPrefix(symbol, "_D") {
		return ""
	}
	r := &dReader{symbol: symbol, at: len("_D")}
	parts := r.qualifiedName()
	if r.failed {
		return ""
	}
	return strings.Join(parts, ".")
}

// dReader is a position in a symbol. Once it has failed, it reads nothing more.
type dReader struct {
	symbol string
	at     int
	failed bool
	// steps bounds the work, and so the depth of the recursion.
	steps int
}

const maxDSteps = 100_000

func (r *dReader) rest() string {
	r.steps++
	if r.failed || r.steps > maxDSteps {
		r.failed = true
		return ""
	}
	return r.symbol[r.at:]
}

// take consumes the first of prefixes that comes next, and reports whether one did.
func (r *dReader) take(prefixes ...string) bool {
	rest := r.rest()
	for _, prefix := range prefixes {
		if strings.HasPrefix(rest, prefix) {
			r.at += len(prefix)
			return true
		}
	}
	return false
}

func (r *dReader) nextIsAny(letters string) bool {
	rest := r.rest()
	return rest != "" && strings.IndexByte(letters, rest[0]) >= 0
}

func (r *dReader) takeAny(letters string) bool {
	isNext := r.nextIsAny(letters)
	if isNext {
		r.at++
	}
	return isNext
}

// takeRun consumes as many of letters as come next.
func (r *dReader) takeRun(letters string) string {
	rest := r.rest()
	run := rest[:len(rest)-len(strings.TrimLeft(rest, letters))]
	r.at += len(run)
	return run
}

func (r *dReader) require(isMet bool) { r.failed = r.failed || !isMet }

const digits = "0123456789"

func (r *dReader) number() int {
	number, err := strconv.Atoi(r.takeRun(digits))
	r.require(err == nil)
	return number
}

func (r *dReader) text(length int) string {
	rest := r.rest()
	r.require(length >= 0 && length <= len(rest))
	if r.failed {
		return ""
	}
	r.at += length
	return rest[:length]
}

// backReference returns a reader at the earlier place that the Q just consumed refers to. The distance is in base 26, with its last digit in lower case.
func (r *dReader) backReference() *dReader {
	const maxDigits = 4
	from := r.at - 1
	distance := 0
	for range maxDigits {
		digit := r.text(1)
		if digit >= "a" && digit <= "z" {
			distance = 26*distance + int(digit[0]-'a')
			r.require(distance > 0 && distance <= from)
			return &dReader{symbol: r.symbol, at: from - distance, failed: r.failed}
		}
		if digit < "A" || digit > "Z" {
			break
		}
		distance = 26*distance + int(digit[0]-'A')
	}
	r.failed = true
	return &dReader{failed: true}
}

// nameIsNext tells a reference to a name from one to a type by what it refers to.
func (r *dReader) nameIsNext() bool {
	ahead := *r
	if ahead.take("Q") {
		return ahead.backReference().nextIsAny(digits)
	}
	return ahead.nextIsAny(digits) || ahead.take("__T", "__U")
}

func (r *dReader) qualifiedName() (parts []string) {
	r.require(r.nameIsNext())
	template := ""
	for r.nameIsNext() {
		if r.take("0") { // an anonymous scope
			continue
		}
		isTemplate := r.take("__T", "__U")
		name := r.identifier()
		// A function template is a template with one member of its own name.
		if isTemplate || name != template {
			parts = append(parts, name)
		}
		template = ""
		if isTemplate {
			template = name
			r.skipTemplateArguments()
		}
		r.skipEnclosingFunction()
	}
	return parts
}

func (r *dReader) identifier() string {
	source := r
	if r.take("Q") {
		source = r.backReference()
	}
	name := source.text(source.number())
	r.steps += len(name) // since references can repeat a long one
	r.require(!source.failed)
	return name
}

// skipEnclosingFunction passes over a function's parameters, if the name of something inside it follows them.
func (r *dReader) skipEnclosingFunction() {
	ahead := *r
	if ahead.take("M") {
		ahead.skipModifiers()
	}
	if !ahead.takeAny(callingConventions) {
		return
	}
	ahead.skipParameters()
	r.steps = ahead.steps
	if ahead.nameIsNext() {
		r.at = ahead.at
	}
}
