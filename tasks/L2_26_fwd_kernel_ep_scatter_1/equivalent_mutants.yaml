shift_constant_9267b6: It fills only the lanes past the last expert, which come after every stored entry of the prefix sum.
