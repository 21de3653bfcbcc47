package object

// GNUAttribute returns a number that .gnu.attributes states for the whole file, or zero. These record a build's choices of ABI.
func (f *File) GNUAttribute(wanted uint64) uint64 {
	const version, wholeFile, lengthSize, compatibility = 'A', 1, 4, 32
	data, _ := f.Section(".gnu.attributes").Bytes() // without them, nothing is stated
	c := f.Cursor(data)
	if c.Byte() != version {
		return 0
	}
	c.Skip(lengthSize)
	if string(c.CString()) != "gnu" || c.ULEB() != wholeFile {
		return 0
	}
	c.Skip(lengthSize)
	for c.Len() > 0 {
		tag := c.ULEB()
		// An odd tag has a text, and an even one a number. Tag_compatibility has both.
		if tag%2 == 1 {
			c.CString()
			continue
		}
		value := c.ULEB()
		if tag == wanted {
			return value
		}
		if tag == compatibility {
			c.CString()
		}
	}
	return 0
}
