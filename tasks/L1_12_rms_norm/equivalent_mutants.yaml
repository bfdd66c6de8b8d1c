narrow_offset_17e202: The offset is below 2^31, since every tensor has fewer elements than that.
