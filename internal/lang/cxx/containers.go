package cxx

import (
	"errors"
	"strings"

	"corestack/internal/format/debuginfo"
	"corestack/internal/symbolize/types"
	"corestack/internal/symbolize/values"
)

// The containers are libstdc++'s. Only their members' names are known here; where those lie is up to the program's DWARF.
// libc++ has other names, and so its containers are shown by their members.

func contentsOf(v values.Value, limit uint64) (values.Contents, error) {
	if v.Type.Kind != types.Record || v.Type.Language != debuginfo.CXX {
		return nil, nil
	}
	switch standardTemplate(v.Type) {
	case "basic_string":
		return stringContents(v)
	case "basic_string_view":
		length, err := v.Member("_M_len").Uint()
		return values.Text{First: v.Member("_M_str").Target(), Length: length}, err
	case "array":
		return values.Held{Value: v.Member("_M_elems")}, nil
	case "vector":
		return vectorContents(v, limit)
	case "deque":
		return dequeContents(v.Member("_M_impl"), limit)
	case "list":
		return listContents(v.Member("_M_impl"), limit)
	case "set", "multiset":
		return treeContents(v.Member("_M_t", "_M_impl"), limit)
	case "map", "multimap":
		return asMap(treeContents(v.Member("_M_t", "_M_impl"), limit))
	case "unordered_set", "unordered_multiset":
		return hashContents(v.Member("_M_h"), limit)
	case "unordered_map", "unordered_multimap":
		return asMap(hashContents(v.Member("_M_h"), limit))
	case "optional":
		return optionalContents(v.Member("_M_payload"))
	case "unique_ptr":
		return uniqueContents(v)
	case "shared_ptr":
		return owner(v.Member("_M_ptr"))
	case "weak_ptr":
		return weakContents(v)
	}
	return nil, nil
}

// standardTemplate returns the name of one in std, or in a namespace there that is reserved for the library's versions.
func standardTemplate(t *types.Type) string {
	template, isStandard := strings.CutPrefix(t.Template(), "std::")
	if !isStandard {
		return ""
	}
	if version, name, isNested := strings.Cut(template, "::"); isNested && strings.HasPrefix(version, "__") {
		return name
	}
	return template
}

// damaged is why a container is withheld whose members contradict each other.
func damaged(how string) error { return errors.New("it is damaged or not constructed: " + how) }

func optionalContents(payload values.Value) (values.Contents, error) {
	isEngaged, err := payload.Member("_M_engaged").Uint()
	switch {
	case err != nil:
		return nil, err
	case isEngaged == 0:
		return values.Word("nullopt"), nil
	case isEngaged == 1:
		return values.Held{Value: payload.Member("_M_payload", "_M_value")}, nil
	}
	return nil, damaged("it is neither empty nor full")
}

// uniqueContents finds the pointer in a tuple, where it precedes the deleter.
func uniqueContents(v values.Value) (values.Contents, error) {
	tuple := v.Member("_M_t", "_M_t")
	head, exists := tuple.Base(func(t *types.Type) bool { return strings.HasPrefix(t.Entry.Name(), "_Head_base<0") })
	if !exists {
		return nil, nil
	}
	return owner(head.Member("_M_head_impl"))
}

func owner(pointer values.Value) (values.Contents, error) {
	// A deleter can name a handle of its own in place of a pointer.
	if pointer.Type.Kind != types.Pointer {
		return values.Held{Value: pointer}, nil
	}
	return values.Owner{Target: pointer.Target(), HasNeighbours: true}, nil
}

func weakContents(v values.Value) (values.Contents, error) {
	counts := v.Member("_M_refcount", "_M_pi")
	if addr, err := counts.Uint(); err != nil || addr == 0 {
		return values.Word("0x0"), err
	}
	owners, err := counts.Target().Member("_M_use_count").Uint()
	if err != nil || owners == 0 {
		return values.Word("expired"), err
	}
	return owner(v.Member("_M_ptr"))
}
