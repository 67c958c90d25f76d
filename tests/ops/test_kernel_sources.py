"""What the kernels' text must avoid for compilers that are not at hand."""

import re

from checkout import ROOT

KERNELS = ROOT / "kernels"
WIDTHS = "(2|3|4|8|16)"
RESERVED = re.compile(
    # OpenCL C's reserved types, and the keywords of its later versions
    rf"(quad|ulonglong){WIDTHS}?|bool{WIDTHS}|(half|float|double){WIDTHS}x{WIDTHS}"
    "|complex|imaginary|generic|uniform|pipe|(read|write)_only|read_write"
    # Metal's own
    "|device|thread|threadgroup|threadgroup_imageblock|ray_data|object_data|vertex|fragment|bfloat"
    # C++'s, on which Metal rests
    "|alignas|alignof|and|and_eq|bitand|bitor|catch|class|compl|constexpr|decltype|delete|explicit"
    "|export|friend|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|protected"
    "|public|template|this|throw|try|typeid|typename|using|virtual|xor|xor_eq"
)


def test_no_reserved_word_is_a_name():
    text = "".join(path.read_text() for path in KERNELS.rglob("*.cl"))
    words = set(re.findall(r"\w+", re.sub(r'"(\\.|[^"\\\n])*"|//.*', "", text)))
    assert "multiply_add" in words and not set(filter(RESERVED.fullmatch, words))
