package values

import (
	"debug/dwarf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/format/debuginfo"
	"corestack/internal/format/expr"
	"corestack/internal/memory"
)

// object is a variable, or the part of one that starts at offset.
type object struct {
	*frame
	pieces []expr.Piece
	offset uint64
	of     debuginfo.Node
}

func (o object) part(offset uint64, of debuginfo.Node) object {
	o.offset, o.of = o.offset+offset, of
	return o
}

func (f *frame) isBigEndian() bool { return f.words.Order == memory.BigEndian }

// encode returns the low bytes of a number, as the target stores them.
func (f *frame) encode(number, size uint64) []byte {
	stored := binary.LittleEndian.AppendUint64(nil, number)[:size]
	if f.isBigEndian() {
		slices.Reverse(stored)
	}
	return stored
}

// bytes returns the object's first size bytes, from whichever pieces hold them.
func (o object) bytes(size uint64) (data []byte, err error) {
	start := uint64(0)
	for _, piece := range o.pieces {
		at := o.offset + uint64(len(data)) - start
		if start += piece.Size; uint64(len(data)) == size || piece.Size != 0 && at >= piece.Size {
			continue
		}
		wanted := size - uint64(len(data))
		if piece.Size != 0 {
			wanted = min(wanted, piece.Size-at)
		}
		part, err := o.fromPiece(piece, at, wanted)
		if errors.Is(err, arch.ErrUnknownReg) || errors.Is(err, arch.ErrUnreadableReg) {
			return nil, errNotSaved
		} else if err != nil {
			return nil, err
		}
		data = append(data, part...)
	}
	if uint64(len(data)) < size {
		return nil, expr.ErrOptimizedOut
	}
	return data, nil
}

func (o object) fromPiece(piece expr.Piece, at, size uint64) ([]byte, error) {
	stored, err := piece.Bytes, piece.Err
	switch {
	case err != nil:
	case piece.Place == expr.InMemory:
		data := make([]byte, size)
		if err := o.Read(data, piece.Number+at); err != nil {
			return nil, fmt.Errorf("its memory at %#x is %w", piece.Number+at, err)
		}
		return data, nil
	case piece.Place == expr.InRegister:
		var widened bool
		if stored, widened, err = o.register(piece.Number, piece.Size); widened {
			stored = o.narrowed(stored, piece.Size, o.of)
		}
	case piece.Place == expr.Constant && piece.Size <= 8, piece.Place == expr.Computed && piece.Size <= uint64(o.words.WordSize):
		stored = o.encode(piece.Number, piece.Size)
	}
	if err == nil && at+size > uint64(len(stored)) {
		err = expr.ErrOptimizedOut
	}
	if err != nil {
		return nil, err
	}
	return stored[at : at+size], nil
}

// sized gives a piece that is the whole variable its size, which says how much of a register or a number it is.
func (o object) sized() object {
	if whole := o.pieces[0]; len(o.pieces) == 1 && whole.Place != expr.InMemory {
		whole.Size = o.sizeOf(o.of, 0)
		// Some ABIs put a short struct at the left of a register, and DWARF does not say which.
		if isAggregate(plain(o.of)) && whole.Place == expr.InRegister && o.isBigEndian() && whole.Size < uint64(o.words.WordSize) {
			whole.Err = expr.ErrOptimizedOut
		}
		o.pieces = []expr.Piece{whole}
	}
	return o
}

func isAggregate(t debuginfo.Node) bool {
	tag := t.Tag()
	return tag == dwarf.TagStructType || tag == dwarf.TagClassType || tag == dwarf.TagUnionType || tag == dwarf.TagArrayType
}

func (o object) unsigned(size uint64) (uint64, error) {
	if size == 0 || size > 8 {
		return 0, errType
	}
	data, err := o.bytes(size)
	return o.words.UintAt(data, 0, int(size)), err
}
