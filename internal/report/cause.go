package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"corestack/internal/arch"
)

// Crash is how the process ended.
type Crash struct {
	Fault
	// Kind, Frame and Instruction concern the original fault, where there is one.
	Kind Kind `json:"kind,omitempty"`
	// Condition is Language Environment's id for the original fault.
	Condition string `json:"condition,omitempty"`
	Message   string `json:"message,omitempty"`
	// Exception is the type of one that was not caught.
	Exception string `json:"exception,omitempty"`
	// Sanitizer is set if one of those ended the process.
	Sanitizer *Sanitizer `json:"sanitizer,omitempty"`
	// Sender is the other process that sent the signal.
	Sender uint64   `json:"sender,omitempty"`
	Thread ThreadID `json:"thread"`
	// Cycle lists the threads of a deadlock, each of which waits for the next.
	Cycle []ThreadID `json:"cycle,omitempty"`
	// Involved starts with the blamed thread. The rest of its cycle follows, or else the threads that wait for it.
	Involved []Involved `json:"involved,omitempty"`
	Family
	// Frame is the index of the frame to blame, and Source its lines.
	Frame       *int         `json:"frame,omitempty"`
	Instruction *Instruction `json:"instruction,omitempty"`
	Source      *Source      `json:"source,omitempty"`
	// SourcesTried lists on request each path where the source was looked for.
	SourcesTried []Attempt `json:"sources_tried,omitempty"`
	// Operands are those of the failing instruction that lie in storage, on z/OS.
	Operands []Operand `json:"operands,omitempty"`
	// Original is the fault that a handler was dealing with.
	Original *Original `json:"original,omitempty"`
}

// First returns the fault that started it all, and the index of its frame.
func (c *Crash) First() (Fault, int) {
	if c.Original == nil {
		return c.Fault, 0
	}
	return c.Original.Fault, *cmp.Or(c.Original.Frame, new(0))
}

// ForgetFrames is for a report whose frames are not those that the crash was read from.
func (c *Crash) ForgetFrames() {
	if c.Frame, c.Source = nil, nil; c.Original != nil {
		c.Original.Frame = nil
	}
}

// Kind is the class of a crash.
type Kind string

// The values of Kind.
const (
	NullDereference    Kind = "null-dereference"
	BadAccess          Kind = "bad-access"
	BadCall            Kind = "bad-call"
	StackOverflow      Kind = "stack-overflow"
	IllegalInstruction Kind = "illegal-instruction"
	Arithmetic         Kind = "arithmetic"
	Assert             Kind = "assert"
	HeapCorruption     Kind = "heap-corruption"
	StackSmashing      Kind = "stack-smashing"
	Exception          Kind = "exception"
	Panic              Kind = "panic"
	Abort              Kind = "abort"
	Deadlock           Kind = "deadlock"
	Hang               Kind = "hang"
	OtherSignal        Kind = "signal"
	OtherAbend         Kind = "abend"
)

// Fault is a signal or an abend.
type Fault struct {
	Signal arch.Signal `json:"signal,omitempty"`
	// SignalCode says why the signal was raised.
	SignalCode arch.SignalCode `json:"code,omitempty"`
	Abend
	Address *Address `json:"address,omitempty"`
	// AddressIsPage says that Address is only the start of the page at fault.
	AddressIsPage bool `json:"address_is_page,omitempty"`
	// Misaligned says that the CPU refused the address for not being a multiple of what the instruction needs.
	Misaligned bool `json:"misaligned,omitempty"`
	// Region says in words what the address of a bad access or call lies in.
	Region string `json:"region,omitempty"`
}

// Original is a fault under a handler's frames.
type Original struct {
	Fault
	// Frame is an index into the crashed thread's frames.
	Frame     *int      `json:"frame,omitempty"`
	Registers Registers `json:"registers,omitempty"`
}

// Instruction is the one at fault.
type Instruction struct {
	Address Address     `json:"address"`
	Bytes   string      `json:"bytes"`
	Text    string      `json:"text,omitempty"`
	Access  arch.Access `json:"access,omitempty"`
	// Register held the bad address, or what it was counted from.
	Register string   `json:"register,omitempty"`
	Value    *Address `json:"register_value,omitempty"`
}

// Source is some lines of a file on this machine.
type Source struct {
	Path      string   `json:"path"`
	FirstLine int      `json:"first_line"`
	Lines     []string `json:"lines"`
	// Newer says that the file was changed after the program was.
	Newer bool `json:"newer,omitempty"`
	// Unproved says that the file was found by its name alone, for a program that was built elsewhere.
	Unproved bool `json:"unproved,omitempty"`
}

// Registers are an object in JSON, in the CPU's own order.
type Registers []Register

// Register is one of them.
type Register struct {
	Name  string
	Value Address
}

// MarshalJSON implements json.Marshaler.
func (r Registers) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, register := range r {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, `"`+register.Name+`":"`+register.Value.String()+`"`...)
	}
	return append(text, '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler. The registers come by name.
func (r *Registers) UnmarshalJSON(text []byte) error {
	var byName map[string]Address
	err := json.Unmarshal(text, &byName)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		*r = append(*r, Register{Name: name, Value: byName[name]})
	}
	return err
}
