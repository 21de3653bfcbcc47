package report

// Disassembly is the instructions of one function.
type Disassembly struct {
	SchemaVersion int    `json:"schema_version"`
	Function      string `json:"function,omitempty"`
	Module        string `json:"module,omitempty"`
	// Start and End bound the function, of which a limit may leave only a part listed.
	Start  Address `json:"start"`
	End    Address `json:"end"`
	Bounds Bounds  `json:"bounds"`
	// OtherParts are those of the function that the compiler has put elsewhere.
	OtherParts []FunctionPart `json:"other_parts,omitempty"`
	// Address is the one that was asked for, if any.
	Address *Address `json:"address,omitempty"`
	// Current is nil unless a frame of the thread is in the function.
	Current      *CurrentFrame       `json:"current,omitempty"`
	Instructions []ListedInstruction `json:"instructions"`
	Warnings     []Warning           `json:"warnings"`
}

// Bounds is what gave a function's start and end.
type Bounds string

// The values of Bounds.
const (
	BySymbol      Bounds = "symbol"
	ByUnwindTable Bounds = "unwind-table"
	ByStub        Bounds = "stub"
	ByAnalysis    Bounds = "code-analysis"
	// ByPPA1 and ByNextEntry are for z/OS, where only some routines state their length.
	ByPPA1      Bounds = "ppa1"
	ByNextEntry Bounds = "next-entry"
	// NoBounds is for a stretch of bytes that no function is known to hold.
	NoBounds Bounds = "none"
)

// FunctionPart is a function's cold part, or the rest of the function that a cold part belongs to.
type FunctionPart struct {
	Name  string  `json:"name"`
	Start Address `json:"start"`
	End   Address `json:"end"`
}

// CurrentFrame is the frame whose instruction is marked.
type CurrentFrame struct {
	Thread ThreadID `json:"thread"`
	// Frame is an index into that thread's frames in a report.
	Frame int        `json:"frame"`
	State FrameState `json:"state"`
	Trust Trust      `json:"trust,omitempty"`
	// BadTarget is where its call led, if that is no code.
	BadTarget *Address `json:"bad_target,omitempty"`
}

// FrameState is what a frame was doing at its instruction.
type FrameState string

// The values of FrameState.
const (
	Faulted FrameState = "faulted"
	Stopped FrameState = "stopped"
	InCall  FrameState = "in-call"
)

// ListedInstruction is one instruction, or some bytes that are shown as data.
type ListedInstruction struct {
	Address Address `json:"address"`
	Bytes   string  `json:"bytes"`
	Text    string  `json:"text"`
	Current bool    `json:"current"`
	IsData  bool    `json:"data,omitempty"`
	// Target is where it branches to, or the data that it counts from the pc.
	Target     *Address `json:"target,omitempty"`
	TargetName string   `json:"target_name,omitempty"`
	// Inlined is the function that File and Line are in, if that is not the listed one.
	Inlined string `json:"inlined,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	// Source is that line's text. Only the first of a run of instructions from one line has it.
	Source string `json:"source,omitempty"`
}

// End is the address after the instruction.
func (i ListedInstruction) End() Address { return i.Address + Address(len(i.Bytes)/2) }

// Holds reports whether addr is among the instruction's bytes.
func (i ListedInstruction) Holds(addr Address) bool { return addr >= i.Address && addr < i.End() }

// HasLineOf reports whether two instructions come from the same line.
func (i ListedInstruction) HasLineOf(other ListedInstruction) bool {
	return i.Line == other.Line && i.File == other.File && i.Inlined == other.Inlined
}
