package symbolize

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ianlancetaylor/demangle"

	"corestack/internal/format/object"
)

const (
	// maxNameBits is that of object.MaxNameLength; substitutions can make a name grow exponentially.
	maxNameBits = 16
	// maxMangled bounds the demangler's time on deep nesting, which is quadratic.
	maxMangled = 16 << 10
	// From riskyLength on, a symbol can be made to take it years.
	riskyLength = 100
	patience    = 2 * time.Second
	// maxRunaways bounds the goroutines that are left to those, since nothing can stop one.
	maxRunaways = 2
)

// runaways are the symbols that the demangler did not finish.
var runaways struct {
	sync.Mutex
	symbols []string
}

// isBeyondDemangling reports whether a symbol is left as it is because of a limit.
func isBeyondDemangling(symbol string) bool {
	if len(symbol) < riskyLength || !object.IsMangled(symbol) {
		return false
	}
	runaways.Lock()
	defer runaways.Unlock()
	return len(symbol) > maxMangled || len(runaways.symbols) >= maxRunaways || slices.Contains(runaways.symbols, symbol)
}

// demangled is empty for a symbol that is not mangled, or cannot be read.
func demangled(symbol string) string {
	return recentNames.get(symbol, demangle.NoParams, demangle.NoEnclosingParams)
}

func demangledWithParameters(symbol string) string { return recentDeclarations.get(symbol) }

// recent has the latest answers for one set of options. Folded functions are compared by their names, at each of their addresses.
type recent struct {
	mutex sync.Mutex
	names map[string]string
}

var recentNames, recentDeclarations recent

func (r *recent) get(symbol string, options ...demangle.Option) string {
	const most = 4096
	if !object.IsMangled(symbol) {
		return ""
	}
	r.mutex.Lock()
	name, isKnown := r.names[symbol]
	r.mutex.Unlock()
	if isKnown {
		return name
	}
	name = demangledWith(symbol, options...)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.names == nil || len(r.names) == most {
		r.names = map[string]string{}
	}
	r.names[symbol] = name
	return name
}

func demangledWith(symbol string, options ...demangle.Option) string {
	switch {
	case isBeyondDemangling(symbol):
		return ""
	case len(symbol) < riskyLength:
		return demangleNow(symbol, options)
	}
	done := make(chan string, 1)
	go func() { done <- demangleNow(symbol, options) }()
	select {
	case name := <-done:
		return name
	case <-time.After(patience):
	}
	runaways.Lock()
	defer runaways.Unlock()
	if !slices.Contains(runaways.symbols, symbol) {
		runaways.symbols = append(runaways.symbols, symbol)
	}
	return ""
}

func demangleNow(symbol string, options []demangle.Option) string {
	defer func() { _ = recover() }()
	options = append(options, demangle.NoABITags, demangle.MaxLength(maxNameBits))
	name, err := demangle.ToString(keepingRustUnderscores(symbol), options...)
	if err != nil {
		return ""
	}
	return name
}

// keepingRustUnderscores doubles the underscore that starts a part of a name in Rust's older
// scheme. Only one before a $ is an escape, but the demangler drops the first of any.
func keepingRustUnderscores(symbol string) string {
	const hashLength = len("17h0123456789abcdefE")
	rest, ok := strings.CutPrefix(symbol, "_ZN")
	if !ok || len(rest) < hashLength || !strings.HasPrefix(rest[len(rest)-hashLength:], "17h") {
		return symbol
	}
	kept := []byte("_ZN")
	for rest != "E" {
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		length, err := strconv.Atoi(rest[:digits])
		if err != nil || length >= len(rest)-digits {
			return symbol
		}
		part := rest[digits:][:length]
		if rest = rest[digits+length:]; strings.HasPrefix(part, "_") && !strings.HasPrefix(part, "_$") {
			part = "_" + part
		}
		kept = append(strconv.AppendInt(kept, int64(len(part)), 10), part...)
	}
	return string(kept) + rest
}
