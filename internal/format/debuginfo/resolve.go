package debuginfo

import (
	"runtime/debug"
	"sync"
)

// Resolve returns the place of each of addrs, which must be sorted. With an
// error it still returns all that could be read.
func (d *Data) Resolve(addrs []uint64) ([]Place, error) {
	places := make([]Place, len(addrs))
	queries := make([]query, len(addrs))
	for i, addr := range addrs {
		queries[i] = query{addr: addr, place: &places[i]}
	}
	assigned := d.assignUnits(queries)
	unanswered := d.startAssembly(assigned)
	type answer struct {
		*lines
		calls [][]positions
	}
	var answers []answer
	d.whileReadingLines(len(queries), func(wanted chan<- *lines) {
		visit := func(u *unit, queries []query) {
			l := u.linesFor(queries)
			wanted <- l
			answers = append(answers, answer{lines: l, calls: u.entriesHolder().nameCalls(queries)})
		}
		d.visitAssigned(assigned, visit)
		d.visitAssigned(unanswered(), visit)
	})
	for _, a := range answers {
		d.note(a.err)
		for i, q := range a.queries {
			a.positionCalls(q.place.Calls, a.calls[i], a.rows[i])
		}
	}
	return places, *d.damage
}

// whileReadingLines runs work, and on another core reads the lines that it asks for. They
// are in a section of their own, and cost about as much as the entries.
func (d *Data) whileReadingLines(most int, work func(wanted chan<- *lines)) {
	tables, wanted := d.keptLineTables(), make(chan *lines, most)
	var reader sync.WaitGroup
	reader.Go(func() {
		debug.SetPanicOnFault(true) // readRows then survives a mapped file that shrinks
		for l := range wanted {
			tables.read(l)
		}
	})
	defer reader.Wait()
	defer close(wanted)
	work(wanted)
}
