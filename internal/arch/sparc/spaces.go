package sparc

import "fmt"

// The address spaces that plain loads and stores use, in either byte order.
const (
	primarySpace       = 0x80
	primaryLittleSpace = 0x88
)

// spaces names the address spaces that a program may use. Those below 0x80 are privileged.
var spaces = [...]struct {
	number word
	name   string
}{
	// Primary and secondary; without faults; little-endian.
	{0x80, "P"}, {0x81, "S"}, {0x82, "PNF"}, {0x83, "SNF"}, {0x88, "P_L"}, {0x89, "S_L"}, {0x8a, "PNF_L"}, {0x8b, "SNF_L"},
	// Partial stores.
	{0xc0, "PST8_P"}, {0xc1, "PST8_S"}, {0xc2, "PST16_P"}, {0xc3, "PST16_S"}, {0xc4, "PST32_P"}, {0xc5, "PST32_S"},
	{0xc8, "PST8_PL"}, {0xc9, "PST8_SL"}, {0xca, "PST16_PL"}, {0xcb, "PST16_SL"}, {0xcc, "PST32_PL"}, {0xcd, "PST32_SL"},
	// A byte or a halfword of a floating-point register.
	{0xd0, "FL8_P"}, {0xd1, "FL8_S"}, {0xd2, "FL16_P"}, {0xd3, "FL16_S"}, {0xd8, "FL8_PL"}, {0xd9, "FL8_SL"}, {0xda, "FL16_PL"}, {0xdb, "FL16_SL"},
	// Blocks and twin words, which memcpy and memset use.
	{0xe0, "BLK_COMMIT_P"}, {0xe1, "BLK_COMMIT_S"}, {0xe2, "BLK_INIT_QUAD_LDD_P"}, {0xe3, "TWINX_S"}, {0xea, "TWINX_PL"}, {0xeb, "TWINX_SL"},
	{0xf0, "BLK_P"}, {0xf1, "BLK_S"}, {0xf2, "STBI_PM"}, {0xf3, "STBI_SM"}, {0xf8, "BLK_PL"}, {0xf9, "BLK_SL"}, {0xfa, "STBI_PLM"}, {0xfb, "STBI_SLM"},
}

// space spells the address space of a load or store that names one.
func (w word) space() string {
	if w.hasImmediate() {
		return "%asi"
	}
	for _, space := range spaces {
		if space.number == w.asi() {
			return "#ASI_" + space.name
		}
	}
	return fmt.Sprintf("(%d)", w.asi())
}
