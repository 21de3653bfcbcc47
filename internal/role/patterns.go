package role

// Patterns match the names of functions.
type Patterns []string
