shift_constant_704bca: The constant is added to every logit that is still in the running, which keeps their order.
shift_constant_96264a: The token's fill past the row's end is multiplied by the weights' fill, which is still zero.
