package report

// Values is what some expressions stand for in one thread.
type Values struct {
	SchemaVersion int      `json:"schema_version"`
	Thread        ThreadID `json:"thread"`
	// Frame is an index into the thread's frames, and Function that frame's. Frame is nil if only globals were in scope.
	Frame    *int        `json:"frame,omitempty"`
	Function string      `json:"function,omitempty"`
	Values   []Evaluated `json:"values"`
	Warnings []Warning   `json:"warnings"`
}

// Evaluated has a Value, or says why that is Unavailable.
type Evaluated struct {
	Expression  string `json:"expression"`
	Type        string `json:"type,omitempty"`
	Value       string `json:"value,omitempty"`
	Unavailable string `json:"unavailable,omitempty"`
	// MayBeUnset is as for a Variable, of any that the expression names.
	MayBeUnset bool `json:"may_be_unset,omitempty"`
	// Origin says in words what the expression's first name was found to be.
	Origin string `json:"origin,omitempty"`
}
