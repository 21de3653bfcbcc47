package report

// GoroutineID is the decimal number that Go's own traceback prints.
type GoroutineID string

// AsThread returns the id that a goroutine has among the threads, where a hang is blamed on it.
func (id GoroutineID) AsThread() ThreadID { return ThreadID("goroutine " + id) }

// GoroutineState is in Go's words, such as "chan receive" or "runnable".
type GoroutineState string

// Goroutine is one stack of a Go program, innermost frame first.
type Goroutine struct {
	GoroutineHead
	// Frames is one slice for all goroutines with an equal stack.
	Frames []*Frame `json:"frames"`
}

// GoroutineHead is a Goroutine without its frames.
type GoroutineHead struct {
	ID    GoroutineID    `json:"id"`
	State GoroutineState `json:"state"`
	// Thread is the one that runs it, or that is in a system call or in C for it.
	Thread ThreadID `json:"thread,omitempty"`
	// System says that it only does the runtime's own work, such as collecting garbage.
	System     bool   `json:"system,omitempty"`
	Stop       Stop   `json:"stop"`
	StopDetail string `json:"stop_detail,omitempty"`
	// OmittedAlike counts the further goroutines with this state and stack that an abridged list leaves out.
	OmittedAlike int `json:"omitted_alike,omitempty"`
}

// Goroutines are in the order of Go's own traceback.
type Goroutines []Goroutine

// Alike gathers those with the same state and stack, in order of first appearance.
func (list Goroutines) Alike() (groups [][]*Goroutine) {
	type likeness struct {
		state GoroutineState
		stop  Stop
		// frames is the address of the slice that equal stacks share.
		frames **Frame
	}
	indexes := map[likeness]int{}
	for i := range list {
		g := &list[i]
		like := likeness{state: g.State, stop: g.Stop}
		if len(g.Frames) > 0 {
			like.frames = &g.Frames[0]
		}
		index, isKnown := indexes[like]
		if !isKnown {
			index = len(groups)
			indexes[like] = index
			groups = append(groups, nil)
		}
		groups[index] = append(groups[index], g)
	}
	return groups
}

// Abridged keeps the first few of each kind, and counts the others. It is for a report that is one of many.
func (list Goroutines) Abridged() (kept Goroutines) {
	const mostAlike = 8
	for _, group := range list.Alike() {
		count := min(len(group), mostAlike)
		for _, g := range group[:count] {
			kept = append(kept, *g)
		}
		for _, omitted := range group[count:] {
			kept[len(kept)-1].OmittedAlike += 1 + omitted.OmittedAlike
		}
	}
	return kept
}
