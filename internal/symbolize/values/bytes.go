package values

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"corestack/internal/arch"
	"corestack/internal/format/expr"
	"corestack/internal/memory"
)

func (r *Reader) isBigEndian() bool { return r.words.Order == memory.BigEndian }

// encode returns the low bytes of a number, as the target stores them.
func (r *Reader) encode(number, size uint64) []byte {
	stored := binary.LittleEndian.AppendUint64(nil, number)[:size]
	if r.isBigEndian() {
		slices.Reverse(stored)
	}
	return stored
}

// Bytes returns the value's first size bytes, from whichever pieces hold them.
func (v Value) Bytes(size uint64) (data []byte, err error) {
	stepErr := v.site.step()
	if err := cmp.Or(v.Err, stepErr); err != nil {
		return nil, err
	}
	start := uint64(0)
	for _, piece := range v.pieces {
		at := v.offset + uint64(len(data)) - start
		start += piece.Size
		isPassed := piece.Size != 0 && at >= piece.Size
		wanted := size - uint64(len(data))
		if isPassed || wanted == 0 {
			continue
		}
		if piece.Size != 0 {
			wanted = min(wanted, piece.Size-at)
		}
		part, err := v.fromPiece(piece, at, wanted)
		if err != nil {
			return nil, explained(err)
		}
		data = append(data, part...)
	}
	if uint64(len(data)) < size {
		return nil, expr.ErrOptimizedOut
	}
	return data, nil
}

// explained words the errors of a location as reasons why a value is unavailable.
func explained(err error) error {
	if errors.Is(err, arch.ErrUnknownReg) || errors.Is(err, arch.ErrUnreadableReg) {
		return errNotSaved
	}
	return err
}

func (v Value) fromPiece(piece expr.Piece, at, size uint64) ([]byte, error) {
	if piece.Err != nil {
		return nil, piece.Err
	}
	if piece.Place == expr.InMemory {
		return v.site.readMemory((piece.Number+at)&v.site.words.WordMask(), size)
	}
	stored, err := v.outsideMemory(piece)
	if err != nil {
		return nil, err
	}
	if at > uint64(len(stored)) || size > uint64(len(stored))-at {
		return nil, expr.ErrOptimizedOut
	}
	return stored[at : at+size], nil
}

func (r *Reader) readMemory(addr, size uint64) ([]byte, error) {
	data := make([]byte, size)
	if err := r.words.Read(data, addr); err != nil {
		return nil, fmt.Errorf("its memory at %#x is %w", addr, err)
	}
	return data, nil
}

// outsideMemory returns all the bytes of a register or a constant, or none if they are not known.
func (v Value) outsideMemory(piece expr.Piece) ([]byte, error) {
	const constantSize = 8
	s := v.site
	switch {
	case piece.Place == expr.InRegister && s.running == nil:
		return nil, errNotSaved
	case piece.Place == expr.InRegister:
		stored, isWidened, err := s.running.register(piece.Number, piece.Size)
		if isWidened {
			stored = v.narrowed(stored, piece.Size)
		}
		return stored, err
	case piece.Place == expr.Constant && piece.Size <= constantSize, piece.Place == expr.Computed && piece.Size <= uint64(s.words.WordSize):
		return s.encode(piece.Number, piece.Size), nil
	}
	return piece.Bytes, nil
}

// CheckRun fails unless count values like v, from v on, all lie in the process's memory. That rejects most lengths that are junk.
func (v Value) CheckRun(count uint64) error {
	start, err := v.Address()
	size := v.Type.Size()
	if count == 0 || size == 0 || errors.Is(err, errNoAddress) {
		return nil
	}
	if err != nil {
		return err
	}
	if count > (v.site.words.WordMask()-start)/size || !v.site.isMapped(start, start+count*size) {
		return outsideProcess(count, start)
	}
	return nil
}

func outsideProcess(count, start uint64) error {
	return fmt.Errorf("its %d elements at %#x do not lie in the process's memory", count, start)
}

func (r *Reader) isMapped(start, end uint64) bool {
	for at := start; at < end; {
		mapping, isListed := r.dump.Mappings.At(at)
		if !isListed {
			// Some dumps do not list a file's constants.
			return r.modules.IsConstant(at) && r.modules.At(at) == r.modules.At(end-1)
		}
		at = mapping.End
	}
	return true
}
