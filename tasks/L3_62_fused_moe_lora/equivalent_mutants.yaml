drop_mask_b42e85: A block is read only below `num_tokens_post_padded`, so it lies wholly inside its adapter's row.
narrow_offset_1f6a26: It makes offsets into tensors that have fewer than 2^31 elements.
