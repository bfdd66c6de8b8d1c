shift_constant_ce519a: The filled lanes scale rows of the state beyond K, which stay zero.
narrow_offset_a4b8b8: The product is taken in 32 bits before the cast.
narrow_offset_44cc71: The product is taken in 32 bits before the cast.
narrow_offset_27d086: The product is taken in 32 bits before the cast.
narrow_offset_d21f2a: The product is taken in 32 bits before the cast.
narrow_offset_82b228: The product is taken in 32 bits before the cast.
shift_constant_a09313: The filled lanes scale rows of the state beyond K, which stay zero.
