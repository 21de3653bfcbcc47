package report

// Symbols lists the functions in a file or a dump.
type Symbols struct {
	SchemaVersion int       `json:"schema_version"`
	Symbols       []Symbol  `json:"symbols"`
	Warnings      []Warning `json:"warnings"`
}

// Symbol is one function. In a z/OS program object, its entry is a file offset.
type Symbol struct {
	Entry    Address `json:"entry"`
	Size     uint64  `json:"size,omitempty"`
	Symbol   string  `json:"symbol,omitempty"`
	Function string  `json:"function,omitempty"`
	Module   string  `json:"module,omitempty"`
}
