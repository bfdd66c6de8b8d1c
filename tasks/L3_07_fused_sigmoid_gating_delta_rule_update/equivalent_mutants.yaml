narrow_offset_44db07: It is a token's position, and no tensor spans 2^31 elements.
narrow_offset_998bbb: It is a token's position, and no tensor spans 2^31 elements.
