swap_operator_7c44c3: The tile must divide k, so this mask is true everywhere either way.
narrow_offset_c8bf3e: It makes offsets within one expert's weights, which have fewer than 2^31 elements.
narrow_offset_6aed85: It makes places in the table of choices, which has fewer than 2^31 entries. The choices themselves are loaded as int32.
shift_boundary_6ecdcf: The tile must divide k, so no offset reaches the bound.
