shift_constant_02e086: The weights' fill past k is multiplied by the tokens' fill, which is still zero.
