package report

// Operand is one that an instruction has in storage.
type Operand struct {
	Address Address `json:"address"`
	// Bytes are in hex, and are left out if the dump lacks them.
	Bytes string `json:"bytes,omitempty"`
}
