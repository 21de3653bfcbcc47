package object

import "bytes"

// MayBeFolded reports whether the file's linker is one that can fold identical functions into one: gold, lld or mold.
func (f *File) MayBeFolded() bool {
	if f.elf.Section(".note.gnu.gold-version") != nil {
		return true
	}
	section := f.elf.Section(".comment")
	if section == nil {
		return false
	}
	comment := f.stored(section)
	return bytes.Contains(comment, []byte("Linker: ")) || bytes.Contains(comment, []byte("mold "))
}
