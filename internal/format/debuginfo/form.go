package debuginfo

import "corestack/internal/memory"

// form is how an attribute's value is stored; DWARF 5, section 7.5.6.
type form uint16

const (
	formAddr          form = 0x01
	formBlock2        form = 0x03
	formBlock4        form = 0x04
	formData2         form = 0x05
	formData4         form = 0x06
	formData8         form = 0x07
	formString        form = 0x08
	formBlock         form = 0x09
	formBlock1        form = 0x0a
	formData1         form = 0x0b
	formFlag          form = 0x0c
	formSdata         form = 0x0d
	formStrp          form = 0x0e
	formUdata         form = 0x0f
	formRefAddr       form = 0x10
	formRef1          form = 0x11
	formRef2          form = 0x12
	formRef4          form = 0x13
	formRef8          form = 0x14
	formRefUdata      form = 0x15
	formIndirect      form = 0x16
	formSecOffset     form = 0x17
	formExprloc       form = 0x18
	formFlagPresent   form = 0x19
	formStrx          form = 0x1a
	formAddrx         form = 0x1b
	formRefSup4       form = 0x1c
	formStrpSup       form = 0x1d
	formData16        form = 0x1e
	formLineStrp      form = 0x1f
	formRefSig8       form = 0x20
	formImplicitConst form = 0x21
	formLoclistx      form = 0x22
	formRnglistx      form = 0x23
	formRefSup8       form = 0x24
	formStrx1         form = 0x25
	formStrx2         form = 0x26
	formStrx3         form = 0x27
	formStrx4         form = 0x28
	formAddrx1        form = 0x29
	formAddrx2        form = 0x2a
	formAddrx3        form = 0x2b
	formAddrx4        form = 0x2c
	formGNUAddrIndex  form = 0x1f01
	formGNUStrIndex   form = 0x1f02
	formGNURefAlt     form = 0x1f20
	formGNUStrpAlt    form = 0x1f21
)

// sizes are the parts of a unit's header that the sizes of forms depend on.
type sizes struct {
	address, offset int
	// refAddr is an address in DWARF 2 and an offset since.
	refAddr int
}

const variableSize = -1

// size returns how many bytes a value takes, or variableSize.
func (f form) size(s sizes) int {
	switch f {
	case formFlagPresent, formImplicitConst:
		return 0
	case formData1, formFlag, formRef1, formStrx1, formAddrx1:
		return 1
	case formData2, formRef2, formStrx2, formAddrx2:
		return 2
	case formStrx3, formAddrx3:
		return 3
	case formData4, formRef4, formRefSup4, formStrx4, formAddrx4:
		return 4
	case formData8, formRef8, formRefSig8, formRefSup8:
		return 8
	case formData16:
		return 16
	case formAddr:
		return s.address
	case formRefAddr:
		return s.refAddr
	case formStrp, formSecOffset, formStrpSup, formLineStrp, formGNURefAlt, formGNUStrpAlt:
		return s.offset
	}
	return variableSize
}

// value is an attribute as stored. The zero value is an absent attribute.
type value struct {
	form form
	// number is the constant, offset or index; for formString, where the text starts.
	number uint64
}

func (v value) present() bool { return v.form != 0 }

// read consumes one value. After an unknown form nothing can be read, so it exhausts c.
func (f form) read(c *memory.Cursor, s sizes) value {
	if f == formIndirect {
		f = form(c.ULEB())
	}
	v := value{form: f}
	if size := f.size(s); size != variableSize {
		v.number = c.Uint(size)
		return v
	}
	switch f {
	case formString:
		v.number = c.Pos()
		c.CString()
	case formSdata:
		v.number = uint64(c.SLEB())
	case formUdata, formRefUdata, formStrx, formAddrx, formLoclistx, formRnglistx, formGNUAddrIndex, formGNUStrIndex:
		v.number = c.ULEB()
	case formBlock, formExprloc:
		c.Skip(c.ULEB())
	case formBlock1:
		c.Skip(c.Uint(1))
	case formBlock2:
		c.Skip(c.Uint(2))
	case formBlock4:
		c.Skip(c.Uint(4))
	default:
		c.Skip(c.Len() + 1)
	}
	return v
}

// isInUnit reports whether a reference counts from the start of its own unit.
func (f form) isInUnit() bool { return f >= formRef1 && f <= formRefUdata }

func (f form) isAddressIndex() bool {
	return f == formAddrx || f >= formAddrx1 && f <= formAddrx4 || f == formGNUAddrIndex
}

func (f form) isStringIndex() bool {
	return f == formStrx || f >= formStrx1 && f <= formStrx4 || f == formGNUStrIndex
}

func (f form) isSupplementary() bool {
	return f == formGNURefAlt || f == formGNUStrpAlt || f == formRefSup4 || f == formRefSup8 || f == formStrpSup
}

// isSet reports whether a flag is present and true.
func (v value) isSet() bool { return v.form == formFlagPresent || v.number != 0 }
