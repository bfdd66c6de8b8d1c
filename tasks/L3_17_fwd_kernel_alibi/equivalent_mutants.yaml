shift_boundary_0fb729: It only adds work for a tile that starts at the sequence's end, and no row of that tile is stored.
shift_constant_3ff786: It only adds a tile of keys that come after all the tile's queries, which the causal mask hides.
shift_boundary_3d460b: The extra lane reads the table's entry for the first new token, which exists, and the loads of the caches still mask that lane.
shift_constant_383e20: The causal mask gives padding tokens a weight of zero in every stored row, and padding channels are not stored.
