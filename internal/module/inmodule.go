package module

// InModule reports whether addr lies in a program or a library, whether or not its file is at hand.
func (s *Set) InModule(addr uint64) bool { return s.At(addr) != nil }
