package memory

import (
	"encoding/binary"
	"math/bits"
)

// Order is a byte order. Unlike binary.ByteOrder it is no interface, so a read is a few instructions and not a call.
type Order uint8

// The values of Order.
const (
	LittleEndian Order = iota
	BigEndian
)

// Uint16 decodes the start of b.
func (o Order) Uint16(b []byte) uint16 {
	value := binary.LittleEndian.Uint16(b)
	if o == BigEndian {
		return bits.ReverseBytes16(value)
	}
	return value
}

// Uint32 decodes the start of b.
func (o Order) Uint32(b []byte) uint32 {
	value := binary.LittleEndian.Uint32(b)
	if o == BigEndian {
		return bits.ReverseBytes32(value)
	}
	return value
}

// Uint64 decodes the start of b.
func (o Order) Uint64(b []byte) uint64 {
	value := binary.LittleEndian.Uint64(b)
	if o == BigEndian {
		return bits.ReverseBytes64(value)
	}
	return value
}

// Standard returns the same order as the standard library has it, for encoding and for other packages.
func (o Order) Standard() binary.ByteOrder {
	if o == BigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}
