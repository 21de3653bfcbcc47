package golang

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-delve/delve/pkg/dwarf/godwarf"

	"corestack/internal/format/debuginfo"
	"corestack/internal/symbolize/types"
	"corestack/internal/symbolize/values"
)

// Both kinds of map keep their entries in groups of eight slots: the Swiss tables of Go 1.24, and the buckets before.
const slotsInGroup = 8

// entries gathers those of one map.
type entries struct {
	values.Map
	key, element *types.Type
	limit        uint64
}

// mapContents is given the entry that names the map's key and element.
func mapContents(v values.Value, described debuginfo.Node, limit uint64) (values.Contents, error) {
	if addr, err := v.Uint(); err != nil || addr == 0 {
		return nilWord, err
	}
	e := &entries{key: v.Type.Related(described, godwarf.AttrGoKey), element: v.Type.Related(described, godwarf.AttrGoElem), limit: limit}
	header := v.Target()
	gather := e.gatherTables
	if header.Has("buckets") {
		gather = e.gatherBuckets
	}
	if err := gather(header); err != nil {
		return nil, err
	}
	found := uint64(len(e.Entries))
	if found > e.Length || found < min(e.Length, limit) {
		return nil, fmt.Errorf("it is damaged or being changed: its slots do not hold %d entries", e.Length)
	}
	e.Entries = e.Entries[:min(found, limit)]
	return e.Map, nil
}

func (e *entries) isFull() bool { return uint64(len(e.Entries)) >= min(e.Length, e.limit) }

func (e *entries) add(key, element values.Value) {
	e.Entries = append(e.Entries, values.Entry{Key: inSlot(key, e.key), Value: inSlot(element, e.element)})
}

// inSlot follows the pointer that stands in for a large key or element.
func inSlot(slot values.Value, t *types.Type) values.Value {
	if slot.Type.Kind == types.Pointer && slot.Type.Size() < t.Size() {
		return slot.TargetAs(t)
	}
	return slot.As(t)
}

// gatherTables follows internal/runtime/maps. A directory lists tables, a run of its entries for each, and a table has groups.
func (e *entries) gatherTables(header values.Value) (err error) {
	e.Length, err = header.Member("used").Uint()
	directoryLength, lengthErr := header.Member("dirLen").Uint()
	isWriting, _ := header.Member("writing").Uint()
	if err := cmp.Or(err, lengthErr); err != nil || e.isFull() {
		return err
	}
	if isWriting != 0 {
		return errWriting
	}
	directory := header.Member("dirPtr").Target()
	groupsOf := func(i uint64) values.Value { return directory.Plus(i).Target().Member("groups") }
	// A small map has one group in place of a directory.
	if directoryLength == 0 {
		groupType := groupsOf(0).Member("data").Target().Type
		return e.addGroup(directory.As(groupType))
	}
	seen := map[uint64]bool{}
	for i := uint64(0); i < directoryLength && !e.isFull(); i++ {
		table, err := directory.Plus(i).Uint()
		if err == nil && !seen[table] {
			err = e.addGroups(groupsOf(i))
		}
		if err != nil {
			return err
		}
		seen[table] = true
	}
	return nil
}

var errWriting = errors.New("it is being changed")

func (e *entries) addGroups(groups values.Value) error {
	last, err := groups.Member("lengthMask").Uint()
	first := groups.Member("data").Target()
	for i := uint64(0); err == nil && i <= last && !e.isFull(); i++ {
		err = e.addGroup(first.Plus(i))
	}
	return err
}

func (e *entries) addGroup(group values.Value) error {
	// Each slot has a byte of the control word, from the lowest up.
	const freeBit = 0x80
	control, err := group.Member("ctrl").Uint()
	for i := int64(0); err == nil && i < slotsInGroup; i++ {
		switch {
		case control>>(8*i)&freeBit != 0:
		case group.Has("slots"):
			slot := group.Member("slots").Index(i)
			e.add(slot.Member("key"), slot.Member("elem"))
		default: // Go 1.27 can keep the keys apart
			e.add(group.Member("keys").Index(i), group.Member("elems").Index(i))
		}
	}
	return err
}

// gatherBuckets follows runtime/map.go. While a map grows, the entries that have not moved yet are in its old buckets.
func (e *entries) gatherBuckets(header values.Value) (err error) {
	const writingFlag, sameSizeFlag, maxShift = 4, 8, 48
	e.Length, err = header.Member("count").Uint()
	shift, shiftErr := header.Member("B").Uint()
	flags, flagsErr := header.Member("flags").Uint()
	if err := cmp.Or(err, shiftErr, flagsErr); err != nil || e.isFull() {
		return err
	}
	if flags&writingFlag != 0 {
		return errWriting
	}
	count := uint64(1) << min(shift, maxShift)
	if err := e.addBuckets(header.Member("buckets"), count); err != nil {
		return err
	}
	if flags&sameSizeFlag == 0 {
		count /= 2
	}
	return e.addBuckets(header.Member("oldbuckets"), count)
}

func (e *entries) addBuckets(pointer values.Value, count uint64) error {
	addr, err := pointer.Uint()
	for i := uint64(0); err == nil && addr != 0 && i < count && !e.isFull(); i++ {
		err = e.addChain(pointer.Target().Plus(i))
	}
	return err
}

// addChain takes a bucket, and those that it has overflowed into.
func (e *entries) addChain(bucket values.Value) error {
	// A lower hash marks a slot that is empty, or whose entry has moved.
	const minTopHash = 5
	for !e.isFull() {
		hashes, err := bucket.Member("tophash").Bytes(slotsInGroup)
		if err != nil {
			return err
		}
		for i, hash := range hashes {
			if hash >= minTopHash {
				e.add(bucket.Member("keys").Index(int64(i)), bucket.Member("values").Index(int64(i)))
			}
		}
		overflow := bucket.Member("overflow")
		if addr, err := overflow.Uint(); err != nil || addr == 0 {
			return err
		}
		bucket = overflow.Target()
	}
	return nil
}
