// Each "want" line has an expression, and the value that the code gives it. See integration/print_test.go.
package main

import (
	"errors"
	"os"
	"runtime"
)

type point struct{ x, y int }

type wrapper struct{ inner *point }

// No variable has these types, so DWARF lacks them.
type (
	label    string
	unspoken struct{ a, b int8 }
)

type names map[int]string

type large [40]int64

var nowhere *int

var (
	counter  = 7
	greeting = "größe"
	noSlice  []int
	empty    = []int{}
	noMap    map[string]int
	emptied  = map[string]int{"gone": 1}
	named    = names{1: "one"}
	bulky    = map[large]large{{1}: {2}}
	thinned  = map[int32]bool{}
	nested   = map[string][]*point{"a": nil}
	noError  error
	failure              = errors.New("closed")
	number   interface{} = int16(-5)
	pointer  interface{} = &point{1, 2}
	wrapped  interface{} = direct
	direct               = wrapper{&point{3, 4}}
	labelled interface{} = label("tag")
	unknown  interface{} = unspoken{1, 2}
	heldMap  interface{} = named
	noChan   chan int
)

// want: counter => 8
// want: main.counter => 8
// want: os.Args[0][0] => 47
// want: greeting => "größe"
// want: noSlice => nil
// want: empty => {}
// want: noMap => nil
// want: emptied => {}
// want: named => {[1] = "one"}
// want: bulky => {[{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}] = {2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}}
// want: thinned => {[4321] = true}
// want: nested => {["a"] = nil}
// want: noError => nil
// want: failure.s => "closed"
// want: number => int16(-5)
// want: pointer => *main.point(ADDRESS: {x = 1, y = 2})
// want: pointer.y => 2
// want: wrapped.inner.x => 3
// want: heldMap => main.names({[1] = "one"})
// want: labelled => main.label("tag")
// want: unknown => !does not describe its type, main.unspoken
// want: noChan => nil

// want: id => 20417
// want: path => "/orders"
// want: sizes => {1, 2, 3}
// want: sizes[3] => !outside its 3 elements
// want: extra => main.point({x = 5, y = 6})
// want: moved => {x = 8, y = 9}
func handle(id int, path string, sizes []int32, extra interface{}) int {
	moved := point{8, 9}
	kept = append(kept, &moved)
	n := *nowhere
	kept = append(kept, id, path, sizes, extra)
	return n
}

var kept []interface{}

func main() {
	counter += len(os.Args)
	delete(emptied, "gone")
	for i := int32(0); i < 5000; i++ {
		thinned[i] = true
	}
	for i := int32(0); i < 5000; i++ {
		if i != 4321 {
			delete(thinned, i)
		}
	}
	kept = []interface{}{greeting, noSlice, empty, noMap, named, bulky, nested, noError, failure, number, pointer, wrapped, heldMap, noChan, labelled, unknown, direct.inner}
	runtime.GC()
	handle(20417, "/orders/recent"[:7], []int32{1, 2, 3, 4}[:3], point{5, 6})
}
