narrow_offset_621a3f: Only `kv` can have 2^31 elements, and the token's number is no part of an offset into it.
shift_constant_4bb453: It fills the queries of heads past the last, whose results are never stored.
