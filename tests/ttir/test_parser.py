import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ttir_samples import SAMPLES, module

from ascendbench.ttir.effects import writes
from ascendbench.ttir.ir import Location
from ascendbench.ttir.locations import without_locations
from ascendbench.ttir.parser import parse
from ascendbench.ttir.types import Type, UnreadableIR


def ops_named(text, name):
    return [op for op in parse(text).walk() if op.name == name]


def test_a_name_that_repeats_in_sibling_regions_is_two_values():
    text = module(SAMPLES["reductions"])
    (first,), (second,) = ops_named(text, "tt.reduce.return"), ops_named(text, "tt.scan.return")
    assert [op.operands[0].producer.name for op in (first, second)] == ["arith.addf", "arith.mulf"]


def test_types_attributes_and_lists():
    text = module(SAMPLES["blocks"])
    load, (put,) = ops_named(text, "tt.load")[1], ops_named(text, "tt.index_put")
    assert load.result.type == Type("f32", (8,))
    assert load.attributes == {"boundaryCheck": [0], "padding": 1}
    assert len(put.operands) == 8 and [len(items) for items in put.lists] == [2, 2]
    assert writes(parse(text)).arguments == {0}


def test_a_quoted_text_is_never_read_as_syntax():
    text = module(
        'tt.print "%q : loc(\\22{" {hex = false} : %x : tensor<8xf32>\n%y = math.exp %x : tensor<8xf32>'
    )
    (op,) = ops_named(text, "tt.print")
    assert op.words == ['%q : loc("{'] and len(op.operands) == 1


def test_a_location_is_the_innermost_line_of_the_author():
    plain = module("%y = math.exp %x : tensor<8xf32>")
    located = plain.replace("exp %x : tensor<8xf32>", "exp %x : tensor<8xf32> loc(#loc3)")
    located += '\n#loc1 = loc("/lib/triton/language/math.py":5:1)\n#loc2 = loc("/home/port.py":12:4)'
    located += "\n#loc3 = loc(callsite(#loc1 at #loc2))"
    assert ops_named(located, "math.exp")[0].location == Location("port.py", 12)
    assert without_locations(located) == plain


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("%y = math.exp %nowhere : tensor<8xf32>", "%nowhere, which is not defined"),
        ("%y = tt.splat %n : i32 -> tensor<99999999xi32>", "no valid shape"),
        ("cf.br ^bb9\n%y = math.exp %x : tensor<8xf32>", "block that does not exist"),
        ("scf.if %n {\n" * 100, "nested too deeply"),
        ("tt.custom {a = " + "[" * 9000 + "]" * 9000 + "}", "malformed"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_is_one_clear_error(body, complaint):
    with pytest.raises(UnreadableIR, match=complaint):
        parse(module(body))


def test_unclosed_quotes_take_linear_time():
    start = time.process_time()
    with pytest.raises(UnreadableIR):
        parse('#loc = "' + '\\"' * 200_000)
    assert time.process_time() - start < 2


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.sampled_from(list(SAMPLES.values())), st.data())
def test_any_damage_gives_a_module_or_a_clear_error(body, data):
    text = module(body)
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.text('%^#$@<>()[]{}:=,"\\\n -x0é', max_size=4))
    try:
        parsed = parse(text[:start] + junk + text[start + data.draw(st.integers(0, 30)) :])
    except UnreadableIR as error:
        assert str(error).startswith("Cannot read the kernel's TTIR: ")
    else:
        assert writes(parsed).arguments <= set(range(len(parsed.entry.parameters)))
