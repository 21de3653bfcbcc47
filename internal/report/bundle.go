package report

// Bundle says what a bundle that was written holds.
type Bundle struct {
	SchemaVersion int    `json:"schema_version"`
	Path          string `json:"path"`
	Size          uint64 `json:"size"`
	// DumpSize is that of the dump once unpacked, and KeptSize that of what is left of it.
	DumpSize uint64 `json:"dump_size"`
	KeptSize uint64 `json:"kept_size"`
	// Holds says in words what is in that, and LeftOut what was blanked or dropped for being private.
	Holds    []string  `json:"holds"`
	LeftOut  []string  `json:"left_out,omitempty"`
	Files    []string  `json:"files"`
	Warnings []Warning `json:"warnings"`
}
