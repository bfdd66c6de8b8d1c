"""A suite for `tab exec` in either dialect. It also runs on a real card, as a plain script."""

import torch
import triton
from torch.nn import functional as F

CARD = triton.runtime.driver.active.get_active_torch_device().type
NARROW = (torch.float16, torch.bfloat16)


def operands(dtype):
    wide = torch.linspace(0.1, 0.9, 16, device=CARD).view(4, 4)
    return wide, wide.to(dtype)


def test_products_are_narrow():
    for dtype in NARROW:
        x, h = operands(dtype)
        with torch.autocast(CARD, dtype):
            results = [x @ h, x.mm(x), x.mv(x[0]), F.linear(x, x, bias=x[0]), torch.einsum("ij,jk", [x, x])]
            results += [F.conv1d(x[None], x[..., None]), F.scaled_dot_product_attention(x, x, x)]
            results += [torch.nn.Linear(4, 4).to(CARD)(x), torch.linalg.multi_dot([x, x, x])]
        assert [result.dtype for result in results] == [dtype] * len(results)
        assert torch.equal(results[0], h @ h) and results[0].device == x.device


def test_sensitive_ops_are_fp32():
    for dtype in NARROW:
        x, h = operands(dtype)
        with torch.autocast(CARD, dtype):
            results = [h.exp(), h.rsqrt(), h**2, 2**h, 1 / h, h.square(), h.sum(), h.cumsum(0), h.norm()]
            results += [
                F.softmax(h, -1),
                F.softmin(h, -1),
                F.softplus(h),
                F.layer_norm(h, [4]),
                F.normalize(h),
            ]
            results += [F.mse_loss(h, h), F.cross_entropy(h, h.argmax(1)), torch.linalg.norm(h)]
            results += [h[0].dot(x[0]), h.scatter_add(0, h.argsort(), x)]
        assert [result.dtype for result in results] == [torch.float32] * len(results)
        assert torch.equal(results[0], h.float().exp())


def test_the_rest_is_left_alone():
    x, h = operands(torch.float16)
    with torch.autocast(CARD):
        narrow = [h + h, h.mean(), F.silu(h), h.clone().exp_(), h.sum(dtype=h.dtype), h[0].dot(h[0])]
        narrow += [torch.exp(h, out=torch.empty_like(h)), h.cpu().exp()]
        others = [x.cpu() @ x.cpu(), x.double() @ x.double(), h.argsort().sum()]
        with torch.autocast(CARD, enabled=False):
            others.append(x @ x)
    assert [result.dtype for result in narrow] == [h.dtype] * len(narrow)
    assert [result.dtype for result in others] == [x.dtype, torch.float64, torch.int64, x.dtype]


def test_gradients_have_their_tensors_dtype():
    x, h = operands(torch.float16)
    with torch.autocast(CARD):
        loss = (x.requires_grad_() @ h).sum()
    loss.backward()
    torch.testing.assert_close(x.grad, h.sum(1).float().expand(4, 4))


if __name__ == "__main__":
    for name, test in list(globals().items()):
        if name.startswith("test_"):
            test()
            print(name, "passed")
