"""Small modules written by hand, which between them use every family of ops in both dialects."""

_START = """%c0 = arith.constant 0 : i32
%c1 = arith.constant 1 : i32
%r = tt.make_range {end = 8 : i32, start = 0 : i32} : tensor<8xi32>
%base = tt.splat %p : !tt.ptr<f32> -> tensor<8x!tt.ptr<f32>>
%at = tt.addptr %base, %r : tensor<8x!tt.ptr<f32>>, tensor<8xi32>
%x = tt.load %at : tensor<8x!tt.ptr<f32>>
%m = tt.reshape %x : tensor<8xf32> -> tensor<2x4xf32>"""


def module(body):
    """A kernel that loads eight floats as %x, runs `body`, and stores %y over them."""
    head = "module {\ntt.func public @kernel(%p: !tt.ptr<f32>, %n: i32) attributes {noinline = false} {"
    return "\n".join([head, _START, body, "tt.store %at, %y : tensor<8x!tt.ptr<f32>>\ntt.return\n}\n}"])


SAMPLES = {
    "arithmetic": """%h = arith.truncf %x : tensor<8xf32> to tensor<8xf16>
%i = arith.fptosi %h : tensor<8xf16> to tensor<8xi32>
%d = arith.divsi %i, %r : tensor<8xi32>
%b = arith.cmpi slt, %d, %r : tensor<8xi32>
%e = tt.extern_elementwise %x, %x {pure = true, symbol = "__nv_powf"} : (tensor<8xf32>) -> tensor<8xf32>
%s = arith.addf %e, %x : tensor<8xf32>
%y = arith.select %b, %s, %x : tensor<8xi1>, tensor<8xf32>""",
    "layout": """%t = tt.trans %m {order = array<i32: 1, 0>} : tensor<2x4xf32> -> tensor<4x2xf32>
%a, %b = tt.split %t : tensor<4x2xf32> -> tensor<4xf32>
%j = tt.join %b, %a : tensor<4xf32> -> tensor<4x2xf32>
%e = tt.expand_dims %a {axis = 0 : i32} : tensor<4xf32> -> tensor<1x4xf32>
%w = tt.broadcast %e : tensor<1x4xf32> -> tensor<4x4xf32>
%d = tt.dot %w, %j, %t : tensor<4x4xf32> * tensor<4x2xf32> -> tensor<4x2xf32>
%c = tt.cat %a, %b : tensor<4xf32> -> tensor<8xf32>
%y = tt.gather %c[%r] {axis = 0 : i32} : (tensor<8xf32>, tensor<8xi32>) -> tensor<8xf32>""",
    "slices": """%k = arith.index_cast %n : i32 to index
%s = tensor.extract_slice %x[%k] [2] [2] : tensor<8xf32> to tensor<2xf32>
%i = tensor.insert_slice %s into %x[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
%e = tensor.extract %m[%k, %k] : tensor<2x4xf32>
%o = tt.sort %i, 0, true : tensor<8xf32> -> tensor<8xf32>
%y = tt.flip %o, 0 : tensor<8xf32> -> tensor<8xf32>""",
    "reductions": """%s = "tt.reduce"(%m) <{axis = 1 : i32}> ({
^bb0(%a: f32, %b: f32):
%t = arith.addf %a, %b : f32
tt.reduce.return %t : f32
}) : (tensor<2x4xf32>) -> tensor<2xf32>
%h = tt.histogram %r : tensor<8xi32> -> tensor<4xi32>
%y = "tt.scan"(%x) <{axis = 0 : i32, reverse = true}> ({
^bb0(%a: f32, %b: f32):
%t = arith.mulf %a, %b : f32
tt.scan.return %t : f32
}) : (tensor<8xf32>) -> tensor<8xf32>""",
    "control": """%y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> (tensor<8xf32>)  : i32 {
%b = arith.cmpi eq, %i, %c0 : i32
%z = scf.if %b -> (tensor<8xf32>) {
%o = tt.atomic_rmw fadd, acq_rel, gpu, %at, %a : (tensor<8x!tt.ptr<f32>>, tensor<8xf32>) -> tensor<8xf32>
scf.yield %o : tensor<8xf32>
} else {
scf.yield %x : tensor<8xf32>
}
scf.yield %z : tensor<8xf32>
}""",
    "blocks": """%w = arith.extsi %n : i32 to i64
%b = tt.make_tensor_ptr %p, [%w], [%w], [%c0] {order = array<i32: 0>} : <tensor<8xf32>>
%a = tt.advance %b, [%c1] : <tensor<8xf32>>
%y = tt.load %a {boundaryCheck = array<i32: 0>, padding = 1 : i32} : !tt.ptr<tensor<8xf32>>
%k = arith.index_cast %n : i32 to index
%s = tt.index_select_simd %p, %r, 0, [%k, %k], [%k, %k], [-1, 2] : !tt.ptr<f32> -> tensor<8x2xf32>
tt.index_put %p : <f32>, %r : tensor<8xi32>, %s : tensor<8x2xf32>, %c0 : i32, [%n, %n : i32], [%c0, %c0]""",
}
