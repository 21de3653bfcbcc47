package cxx

import (
	"cmp"
	"strings"

	"corestack/internal/symbolize/values"
)

func vectorContents(v values.Value, limit uint64) (values.Contents, error) {
	impl := v.Member("_M_impl")
	if strings.HasPrefix(v.Type.Entry.Name(), "vector<bool,") {
		return bitsContents(impl, limit)
	}
	first := impl.Member("_M_start")
	length, err := distance(first, impl.Member("_M_finish"))
	if err != nil {
		return nil, err
	}
	if capacity, err := distance(first, impl.Member("_M_end_of_storage")); err == nil && length > capacity {
		return nil, damaged("it ends past its storage")
	}
	return values.Array{First: first.Target(), Length: length}, nil
}

// distance counts the elements between two pointers.
func distance(from, to values.Value) (uint64, error) {
	start, startErr := from.Uint()
	end, endErr := to.Uint()
	if err := cmp.Or(startErr, endErr); err != nil || start == end {
		return 0, err
	}
	size, err := from.Target().Size()
	switch {
	case err != nil:
		return 0, err
	case end < start:
		return 0, damaged("it ends before it starts")
	case (end-start)%size != 0:
		return 0, damaged("it ends inside an element")
	}
	return (end - start) / size, nil
}

// bitsContents is for vector<bool>, which packs its elements into words, from the lowest bit up.
func bitsContents(impl values.Value, limit uint64) (values.Contents, error) {
	start, finish := impl.Member("_M_start", "_M_p"), impl.Member("_M_finish")
	words, err := distance(start, finish.Member("_M_p"))
	rest, restErr := finish.Member("_M_offset").Uint()
	if err := cmp.Or(err, restErr); err != nil {
		return nil, err
	}
	first := start.Target()
	wordBits := uint64(8 * impl.Layout().WordSize)
	if rest >= wordBits || first.CheckRun(words) != nil {
		return nil, damaged("it ends past its storage")
	}
	list := values.List{Length: words*wordBits + rest}
	for i := range min(list.Length, limit) {
		word, err := first.Plus(i / wordBits).Uint()
		list.Items = append(list.Items, impl.Constant(word>>(i%wordBits)&1, impl.Builtin("bool")).Failed(err))
	}
	return list, nil
}

// dequeContents follows a table of pointers to blocks of one size, of which the first and the last are partly used.
func dequeContents(impl values.Value, limit uint64) (values.Contents, error) {
	start, finish := impl.Member("_M_start"), impl.Member("_M_finish")
	blockLength, lengthErr := distance(start.Member("_M_first"), start.Member("_M_last"))
	blocks, blocksErr := distance(start.Member("_M_node"), finish.Member("_M_node"))
	skipped, startErr := distance(start.Member("_M_first"), start.Member("_M_cur"))
	inLast, endErr := distance(finish.Member("_M_first"), finish.Member("_M_cur"))
	if err := cmp.Or(lengthErr, blocksErr, startErr, endErr); err != nil {
		return nil, err
	}
	table := start.Member("_M_node").Target()
	firstBlock, err := table.Uint()
	ownBlock, _ := start.Member("_M_first").Uint()
	end := blocks*blockLength + inLast
	areInBlocks := skipped < blockLength && inLast < blockLength && skipped <= end
	if err == nil && (!areInBlocks || firstBlock != ownBlock || table.CheckRun(blocks) != nil) {
		err = damaged("its ends do not fit its blocks")
	}
	if err != nil {
		return nil, err
	}
	list := values.List{Length: end - skipped}
	for at := skipped; at < min(end, skipped+limit); at++ {
		list.Items = append(list.Items, table.Plus(at/blockLength).Target().Plus(at%blockLength))
	}
	return list, nil
}
