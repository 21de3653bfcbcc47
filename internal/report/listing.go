package report

// Info is what a dump says by itself. Its status is partial if the dump is cut, damaged or incomplete.
type Info struct {
	Summary
	ThreadCount int       `json:"thread_count"`
	Warnings    []Warning `json:"warnings"`
}

// Modules lists the files that a dump needs.
type Modules struct {
	SchemaVersion int `json:"schema_version"`
	Appendix
}

// Places names addresses.
type Places struct {
	SchemaVersion int            `json:"schema_version"`
	Addresses     []NamedAddress `json:"addresses"`
	Warnings      []Warning      `json:"warnings"`
}

// NamedAddress is the calls that an address stands for, innermost first. They have no method or trust.
type NamedAddress struct {
	Address Address `json:"address"`
	// IsReturnAddress says that the frames are those of the call before the address.
	IsReturnAddress bool     `json:"return_address,omitempty"`
	Frames          []*Frame `json:"frames"`
}

// Memory is some of a dump's, and what its first byte lies in.
type Memory struct {
	SchemaVersion int       `json:"schema_version"`
	Address       Address   `json:"address"`
	Length        uint64    `json:"length"`
	Region        string    `json:"region"`
	Symbol        string    `json:"symbol,omitempty"`
	Offset        *Offset   `json:"offset,omitempty"`
	Runs          []Run     `json:"runs"`
	Warnings      []Warning `json:"warnings"`
}

// Run is bytes in hex and as one character each, or says why they are Missing.
type Run struct {
	Address Address `json:"address"`
	Length  uint64  `json:"length"`
	Bytes   string  `json:"bytes,omitempty"`
	Text    string  `json:"text,omitempty"`
	Missing string  `json:"missing,omitempty"`
}
