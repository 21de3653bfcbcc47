package python

import (
	"errors"
	"fmt"
	"iter"

	"corestack/internal/lang"
)

// These bound the work on one interpreter: the nodes of all its lists, frames above all, and the bytes of its names and line tables.
const (
	maxNodes = 2_000_000
	maxBytes = 16 << 20
)

var errLimit = errors.New("it has more frames or code than is read")

// reader reads an interpreter's structs. Its first error sticks, and every read gives zero from then on.
type reader struct {
	*lang.Process
	*layout
	err error

	nodesLeft, bytesLeft uint64
	// What has been read is kept by its address.
	codes   map[uint64]*code
	strings map[uint64]string
	types   map[uint64]pythonType
	calls   map[codePosition]*call
	scratch [4]byte
}

func newReader(process *lang.Process, l *layout) *reader {
	return &reader{
		Process: process, layout: l, nodesLeft: maxNodes, bytesLeft: maxBytes,
		codes: map[uint64]*code{}, strings: map[uint64]string{}, types: map[uint64]pythonType{}, calls: map[codePosition]*call{},
	}
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// takeError returns the error, and lets reading go on.
func (r *reader) takeError() error {
	err := r.err
	r.err = nil
	return err
}

// spend takes an amount from one of the budgets, and reports whether reading may go on.
func (r *reader) spend(left *uint64, amount uint64) bool {
	if amount > *left {
		r.fail("%w", errLimit)
	}
	if r.err != nil {
		return false
	}
	*left -= amount
	return true
}

func (r *reader) read(data []byte, addr uint64) {
	if r.err == nil {
		r.check(addr, r.Words.Read(data, addr))
	}
	if r.err != nil {
		clear(data)
	}
}

func (r *reader) check(addr uint64, err error) {
	if err != nil {
		r.fail("the memory at %#x is %w", addr, err)
	}
}

func (r *reader) wordAt(addr uint64) uint64 {
	if r.err != nil {
		return 0
	}
	value, err := r.Words.At(addr, 0)
	r.check(addr, err)
	return value
}

func (r *reader) word(record uint64, field Field) uint64 { return r.wordAt(record + r.offsets[field]) }

func (r *reader) int32(record uint64, field Field) int {
	r.read(r.scratch[:], record+r.offsets[field])
	return int(int32(r.CPU.Order.Uint32(r.scratch[:])))
}

func (r *reader) byteAt(addr uint64) byte {
	r.read(r.scratch[:1], addr)
	return r.scratch[0]
}

// data returns nothing after an error.
func (r *reader) data(addr, size uint64) []byte {
	if !r.spend(&r.bytesLeft, size) {
		return nil
	}
	data := make([]byte, size)
	r.read(data, addr)
	if r.err != nil {
		return nil
	}
	return data
}

// list yields the nodes of a list that ends with a null link.
func (r *reader) list(first uint64, link Field) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		// Brent's way of finding a cycle: each node is compared with the last one whose number was a power of two.
		var marked, count uint64
		for node := first; node != 0; node = r.word(node, link) {
			if node == marked {
				r.fail("the list at %#x runs in a circle", first)
			}
			if !r.spend(&r.nodesLeft, 1) || !yield(node) {
				return
			}
			count++
			if isPowerOfTwo := count&(count-1) == 0; isPowerOfTwo {
				marked = node
			}
		}
	}
}
