"""`torch.autocast` for the card. torch's own leaves our tensors alone, since they live on the CPU.

The lists are torch_npu's, with the Python functions that are made of those ops. They serve for CUDA too.
"""

from __future__ import annotations

import torch
from torch.utils._pytree import tree_map_only

from ascendbench.fake_device import sides
from ascendbench.fake_device.calls import Call

_IN_LOW_PRECISION = """addbmm addmm addmv addr baddbmm bmm conv1d conv2d conv3d conv_tbc conv_transpose1d
conv_transpose2d conv_transpose3d convolution einsum gru_cell linalg_matmul linalg_multi_dot linear lstm_cell
matmul mm mv prelu rnn_relu_cell rnn_tanh_cell scaled_dot_product_attention __matmul__ __rmatmul__"""
_IN_FP32 = """acos asin binary_cross_entropy_with_logits cdist cosh cosine_embedding_loss cosine_similarity
cross_entropy cumprod cumsum dist erfinv exp expm1 group_norm hinge_embedding_loss huber_loss kl_div l1_loss
layer_norm linalg_matrix_norm linalg_norm linalg_vector_norm log log10 log1p log2 log_softmax logsumexp
margin_ranking_loss mse_loss multi_margin_loss multilabel_margin_loss native_layer_norm nll_loss norm
normalize pdist poisson_nll_loss pow prod reciprocal renorm rsqrt sinh smooth_l1_loss soft_margin_loss
softmax softmin softplus square sum tan triplet_margin_loss __pow__ __rdiv__ __rpow__ __rtruediv__"""
_IN_THE_WIDEST = "addcdiv addcmul atan2 bilinear cross dot index_put scatter_add tensordot"
_POLICIES = {
    **dict.fromkeys(_IN_LOW_PRECISION.split(), "low"),
    **dict.fromkeys(_IN_FP32.split(), "fp32"),
    **dict.fromkeys(_IN_THE_WIDEST.split(), "widest"),
}


def cast_arguments(call: Call, card: str) -> None:
    # By its spelling, since a call that works in place is not cast.
    policy = _POLICIES.get(call.spelling)
    if policy is None or not torch.is_autocast_enabled(card):
        return
    if any(call.kwargs.get(name) is not None for name in ("out", "dtype")):
        return
    has_fp32 = any(_is_cast(tensor) and tensor.dtype == torch.float32 for tensor in call.tensors())
    is_wide = policy == "fp32" or (policy == "widest" and has_fp32)
    dtype = torch.float32 if is_wide else torch.get_autocast_dtype(card)

    def cast(tensor: torch.Tensor) -> torch.Tensor:
        return tensor.to(dtype) if _is_cast(tensor) else tensor

    call.args, call.kwargs = tree_map_only(torch.Tensor, cast, (call.args, call.kwargs))


def _is_cast(tensor: torch.Tensor) -> bool:
    return tensor.is_floating_point() and tensor.dtype != torch.float64 and not sides.is_on_host(tensor)
