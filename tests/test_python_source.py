import ast

import pytest

from ascendbench.common.python_source import declaring_utf8, decode_source
from ascendbench.errors import TabError

WORDS = {
    "gbk": "镕分块",
    "gb2312": "分块",
    "big5": "許功蓋",
    "latin-1": "é",
    "shift_jis": "表ソ",
    "utf-8": "块",
}
HEADS = [
    "# -*- coding: {0} -*-",
    "#!/usr/bin/env python\n# vim: set fileencoding={0} :",
    "# {1}\n#coding={0} {1}",
]


@pytest.mark.parametrize("encoding", WORDS)
def test_a_file_means_what_it_means_to_python(encoding):
    for head in HEADS:
        for end in ("\n", "\r\n", "\r"):
            text = f"{head.format(encoding, WORDS[encoding])}\nword = '{WORDS[encoding]}'\n"
            source = decode_source(text.replace("\n", end).encode(encoding), "port.py")
            (statement,) = ast.parse(source.encode()).body
            assert (statement.value.value, statement.lineno) == (WORDS[encoding], text.count("\n"))
            assert decode_source(source.encode(), "port.py") == source


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("# coding: UTF8", "utf-8"),
        ("# coding: utf-8", "utf-8-sig"),
        ("# coding: gbk", "utf-16"),
        ("", "gbk"),
        ("# coding: utf-8", "gbk"),
    ],
)
def test_a_bom_or_no_coding_line_will_do(line, encoding):
    source = decode_source(f"{line}\nword = '块'\n".encode(encoding), "port.py")
    assert ast.parse(source.encode()).body[0].value.value == "块"


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (b"\n# coding: gkb\n", "port.py:2: the coding line says 'gkb', which is no encoding"),
        (b"# coding: hex\n", "no encoding"),
        (b"# coding: utf-16\n", "no encoding"),
        ("# coding: gbk\n\n# 块\n".encode(), "port.py:1: the coding line says 'gbk', but line 3 is not"),
        ("# coding: gbk\n".encode("utf-8-sig"), "BOM"),
        (b"# coding: unicode_escape\n# \\ud800\n", "not in that encoding"),
    ],
)
def test_a_coding_line_that_python_would_refuse_is_named(raw, words):
    with pytest.raises(TabError, match=words):
        decode_source(raw, "port.py")


@pytest.mark.parametrize("source", ["\n\n# coding: gbk", "x = 1\n# coding: gbk", "x = 1  # coding: gbk"])
def test_a_comment_elsewhere_is_no_coding_line(source):
    assert declaring_utf8(source) == source
