shift_boundary_0fb729: It only adds work for a tile that starts at the sequence's end, and no row of that tile is stored.
shift_constant_3ff786: It only adds a tile of keys that come after all the tile's queries, which the causal mask hides.
