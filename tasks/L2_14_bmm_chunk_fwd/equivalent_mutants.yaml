narrow_offset_a32135: The strides are declared int64, so each product with the chunk's number is taken in 64 bits.
shift_index_1ac871: The index is taken modulo the tiles in a row, so the programs of each row swap tiles and still write each once.
