"""A back end for stock Triton 3.6, with the signatures of Ascend's."""
