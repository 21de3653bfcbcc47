package catalog

import (
	"io"
	"path/filepath"
	"strings"
	"sync"
	"weak"

	"corestack/internal/disk"
	"corestack/internal/format/mvs"
	"corestack/internal/format/progobj"
	"corestack/internal/memory"
)

// MaxObjectSize bounds the loaded part of a program object, which is read whole.
const MaxObjectSize = 512 << 20

// Object is a program object on this machine.
type Object struct {
	Path string
	progobj.Header

	mutex sync.Mutex
	// text is shared by the dumps that are using it, and freed after them.
	text weak.Pointer[memory.Block]
}

func newObject(path string, header progobj.Header) *Object {
	return &Object{Path: path, Header: header}
}

// IsCalled reports whether a load module of this name may have come from the object.
func (o *Object) IsCalled(module string) bool {
	base := filepath.Base(o.Path)
	stem := strings.TrimSuffix(base, filepath.Ext(base))
	return module != "" && (strings.EqualFold(module, o.Name) || strings.EqualFold(module, base) || strings.EqualFold(module, stem))
}

// Text returns what is loaded of the object, from TextStart on. It returns nil if that cannot be read.
func (o *Object) Text() *memory.Block {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	text := o.text.Value()
	if text == nil {
		text = o.readText()
		o.text = weak.Make(text)
	}
	return text
}

// TextStart is where Text puts a load module's first byte. It is not zero, since that is taken for a null address.
const TextStart = mvs.PageSize

func (o *Object) readText() *memory.Block {
	file, info, err := disk.OpenRegular(o.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if o.TextSize > MaxObjectSize || o.TextOffset+o.TextSize > uint64(info.Size()) {
		return nil
	}
	// Code is searched a page at a time.
	wholePages := (o.TextSize + mvs.PageSize - 1) &^ (mvs.PageSize - 1)
	data := make([]byte, wholePages)
	if _, err := io.ReadFull(io.NewSectionReader(file, int64(o.TextOffset), int64(o.TextSize)), data[:o.TextSize]); err != nil {
		return nil
	}
	return &memory.Block{Start: TextStart, Data: data}
}
