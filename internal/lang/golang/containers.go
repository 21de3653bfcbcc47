package golang

import (
	"errors"
	"fmt"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"

	"corestack/internal/format/debuginfo"
	"corestack/internal/lang"
	"corestack/internal/module"
	"corestack/internal/report"
	"corestack/internal/symbolize/types"
	"corestack/internal/symbolize/values"
)

// Go's linker describes the runtime's own records in DWARF, with each container's types filled in. Every layout here comes from that.

type containers struct {
	*lang.Process
	dynamicTypes map[*module.Module]*dynamicTypes
}

func newContainers(process *lang.Process) *containers {
	return &containers{Process: process, dynamicTypes: map[*module.Module]*dynamicTypes{}}
}

const nilWord = values.Word("nil")

func (c *containers) contentsOf(v values.Value, limit uint64) (values.Contents, error) {
	if v.Type.Language != debuginfo.Go {
		return nil, nil
	}
	switch kind, entry := kindOf(v.Type); kind {
	case kindString:
		length, err := v.Member("len").Uint()
		return values.Text{First: v.Member("str").Target(), Length: length}, err
	case kindSlice:
		return sliceContents(v)
	case kindMap:
		return mapContents(v, entry, limit)
	case kindInterface:
		return c.interfaceContents(v)
	case kindChannel, kindFunction:
		// What these point at is the runtime's business.
		addr, err := v.Uint()
		if addr == 0 {
			return nilWord, err
		}
		return values.Word(fmt.Sprintf("%#x", addr)), err
	}
	return nil, nil
}

// kindOf returns a type's reflect.Kind, and the entry that states it.
func kindOf(t *types.Type) (kind uint64, entry debuginfo.Node) {
	for entry := range t.Aliases {
		if kind, _ := entry.Number(godwarf.AttrGoKind); kind != 0 {
			return kind, entry
		}
	}
	return 0, debuginfo.Node{}
}

func sliceContents(v values.Value) (values.Contents, error) {
	addr, addrErr := v.Member("array").Uint()
	length, err := v.Member("len").Uint()
	if err != nil {
		return nil, err
	}
	if addrErr == nil && addr == 0 && length == 0 {
		return nilWord, nil
	}
	if capacity, err := v.Member("cap").Uint(); err == nil && length > capacity {
		return nil, errors.New("it is damaged or not set: its length is more than its capacity")
	}
	return values.Array{First: v.Member("array").Target(), Length: length}, nil
}

// globalName puts the frame's own package before a name.
func globalName(frame *report.Frame, name string) string {
	importPath := packageOf(frame.Function)
	if importPath == "" || packageOf(name) != "" {
		return ""
	}
	return importPath + "." + name
}
