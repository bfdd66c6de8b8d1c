drop_mask_5cd285: The indexer's key has 128 values, which fill the tile, so the mask is true in every lane.
narrow_offset_8e5039: The token's index addresses no cache, and by a precondition no other tensor spans 2^31 elements.
