package object

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/mikelolasagasti/xz"
)

// MiniDebugInfo returns the functions in .gnu_debugdata, where Fedora keeps the symbols that it strips.
func (f *File) MiniDebugInfo() ([]Symbol, error) {
	section := f.Section(".gnu_debugdata")
	if section.IsCompressed() {
		return nil, errors.New("it is compressed twice")
	}
	packed, err := section.Bytes()
	if len(packed) == 0 {
		return nil, err
	}
	data, err := unpackMiniDebugInfo(packed)
	if err != nil {
		return nil, err
	}
	inner, err := Parse(data)
	if err != nil {
		return nil, err
	}
	return inner.SymbolsFor(f).Functions(), nil
}

func unpackMiniDebugInfo(packed []byte) ([]byte, error) {
	in, err := xz.NewReader(bytes.NewReader(packed), maxWindow)
	limit := max(smallSection, min(maxRatio*int64(len(packed)), maxLoaded))
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(in, limit+1))
	}
	switch {
	case errors.Is(err, xz.ErrMemlimit):
		return nil, errWindow
	case int64(len(data)) > limit:
		return nil, fmt.Errorf("it unpacks to more than %d MiB, which is the limit; supply the debug file instead", limit>>20)
	}
	return data, err
}
