package report

// DWARF shows the bytes behind an address.
type DWARF struct {
	SchemaVersion int     `json:"schema_version"`
	Address       Address `json:"address"`
	// Entries come outermost first.
	Entries  []Entry   `json:"entries"`
	Unwind   *Unwind   `json:"unwind,omitempty"`
	Warnings []Warning `json:"warnings"`
}

// DWARFName is that of a tag, an attribute or a form, such as DW_AT_name.
type DWARFName string

// Entry is a debugging information entry. Offsets count from the start of a section of File, once it is inflated.
type Entry struct {
	Tag    DWARFName `json:"tag"`
	File   string    `json:"file"`
	Offset Address   `json:"offset"`
	// FixedSize is that of the values of every entry with this abbreviation, if it is the same for all.
	FixedSize  *int        `json:"fixed_size,omitempty"`
	Attributes []Attribute `json:"attributes"`
}

// Attribute has the places of its name and form in the abbreviation, and of its value.
type Attribute struct {
	Name         DWARFName `json:"name"`
	Form         DWARFName `json:"form"`
	Value        string    `json:"value"`
	AttrOffset   Address   `json:"attr_offset"`
	FormOffset   Address   `json:"form_offset"`
	ValueSection string    `json:"value_section"`
	ValueOffset  Address   `json:"value_offset"`
	ValueLength  uint64    `json:"value_length"`
}

// Unwind is a row of call frame information. Registers go by their DWARF numbers.
type Unwind struct {
	Section string `json:"section"`
	// Offset is that of the FDE, which covers from Start up to End.
	Offset *Address `json:"offset,omitempty"`
	Start  *Address `json:"start,omitempty"`
	End    *Address `json:"end,omitempty"`
	Row    string   `json:"row"`
}
