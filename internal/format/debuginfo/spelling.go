package debuginfo

import (
	"debug/dwarf"
	"fmt"
	"slices"
	"strings"
)

// Name is a constant as the DWARF standard spells it. debug/dwarf's own names are not those.
type Name string

// run lists consecutive codes from first on; a dash is one that is not used.
type run struct {
	first uint64
	names string
}

func spell(prefix string, code uint64, runs ...run) Name {
	for _, r := range runs {
		if names := strings.Fields(r.names); code-r.first < uint64(len(names)) && names[code-r.first] != "-" {
			return Name(prefix + names[code-r.first])
		}
	}
	return Name(fmt.Sprintf("%s%#x", prefix, code))
}

// tagName knows the entries that cover code.
func tagName(tag dwarf.Tag) Name {
	return spell("DW_TAG_", uint64(tag), run{0x11, "compile_unit"}, run{0x1d, "inlined_subroutine"}, run{0x2e, "subprogram"}, run{0x3c, "partial_unit"}, run{0x4a, "skeleton_unit"})
}

var attrNames = []run{
	{0x01, `sibling location name - - - - - ordering - byte_size bit_offset bit_size - -
		stmt_list low_pc high_pc language - discr discr_value visibility import string_length common_reference comp_dir const_value containing_type default_value -
		inline is_optional lower_bound - - producer - prototyped - - return_addr - start_scope - bit_stride upper_bound
		- abstract_origin accessibility address_class artificial base_types calling_convention count data_member_location decl_column decl_file decl_line
		declaration discr_list encoding external
		frame_base friend identifier_case macro_info namelist_item priority segment specification static_link type use_location variable_parameter
		virtuality vtable_elem_location allocated associated
		data_location byte_stride entry_pc use_UTF8 extension ranges trampoline call_column call_file call_line description binary_scale
		decimal_scale small decimal_sign digit_count
		picture_string mutable threads_scaled explicit object_pointer endianity elemental pure recursive signature main_subprogram data_bit_offset
		const_expr enum_class linkage_name string_length_bit_size
		string_length_byte_size rank str_offsets_base addr_base rnglists_base - dwo_name reference rvalue_reference macros call_all_calls call_all_source_calls
		call_all_tail_calls call_return_pc call_value call_origin
		call_parameter call_pc call_tail_call call_target call_target_clobbered call_data_location call_data_value noreturn alignment export_symbols
		deleted defaulted loclists_base - - - language_name language_version`},
	{0x2007, "MIPS_linkage_name"},
	{0x2116, "GNU_all_tail_call_sites GNU_all_call_sites GNU_all_source_call_sites GNU_macros GNU_deleted"},
	{0x2130, "GNU_dwo_name GNU_dwo_id GNU_ranges_base GNU_addr_base GNU_pubnames GNU_pubtypes GNU_discriminator GNU_locviews GNU_entry_view"},
}

func attrName(attr dwarf.Attr) Name { return spell("DW_AT_", uint64(attr), attrNames...) }

// ParseAttribute returns the attribute that text names, with or without its prefix.
func ParseAttribute(text string) (Name, bool) {
	short := strings.TrimPrefix(text, "DW_AT_")
	return Name("DW_AT_" + short), strings.HasPrefix(short, "0x") ||
		short != "-" && slices.ContainsFunc(attrNames, func(r run) bool { return slices.Contains(strings.Fields(r.names), short) })
}

func (f form) name() Name {
	return spell("DW_FORM_", uint64(f),
		run{0x01, `addr - block2 block4 data2 data4 data8 string block block1 data1 flag sdata strp udata
			ref_addr ref1 ref2 ref4 ref8 ref_udata indirect sec_offset exprloc flag_present strx addrx ref_sup4 strp_sup data16 line_strp
			ref_sig8 implicit_const loclistx rnglistx ref_sup8 strx1 strx2 strx3 strx4 addrx1 addrx2 addrx3 addrx4`},
		run{0x1f01, "GNU_addr_index GNU_str_index"}, run{0x1f20, "GNU_ref_alt GNU_strp_alt"})
}
