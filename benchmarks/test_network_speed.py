"""Neural networks' work: epilogues, 8-bit products, real shapes, attention and convolutions."""

import pytest
from network_layers import Convolution, Linear, pool
from networks import ATTENTION, CONVOLUTIONS, LAYERS, PRODUCTS, Product
from operands import ON_CPU
from products import Gemm
from timing import ROUND_SECONDS

# NumPy has no fast float16.
USUAL_DTYPE = "float32" if ON_CPU else "float16"
DTYPES = ["float32"] if ON_CPU else ["float16", "float32"]
SIDE = 1024 if ON_CPU else 8192
FLOAT8 = "float8_e4m3fn"

# The least geometric mean, and the least ratio.
PRODUCT_TARGETS = {"float16": (1.35, 0.85), "float32": (1.75, 0.85)}
CONVOLUTION_TARGETS = {"float16": (1.4, 0.7), "float32": (1.7, 0.8)}

needs_gpu = pytest.mark.skipif(ON_CPU, reason="a CPU has no matrix units")


@pytest.fixture(scope="module", autouse=True)
def free_pools():
    yield
    pool.cache_clear()


def on_gpu(target):
    return None if ON_CPU else target


def affordable(products):
    """A CPU takes only the small ones."""
    return [each for each in products if not ON_CPU or each.m * each.n * each.k <= 1 << 30]


def add_all(table, work, cases, mean_target, least_target):
    """A wrong result fails the test, but only after the other cases have been measured."""
    rows, failures = [], []
    for case in cases:
        try:
            rows.append(case.row(ROUND_SECONDS / 2, rounds=5))
        except AssertionError as failure:
            failures.append(str(failure))
    if rows:
        table.add_shapes(f"{len(rows)} {work}", rows, on_gpu(mean_target), on_gpu(least_target))
    assert not failures


def test_bias(table):
    cases = [Linear(shape, USUAL_DTYPE, has_bias=True) for shape in affordable(LAYERS)]
    add_all(table, f"layers with bias, {USUAL_DTYPE}", cases, None, 0.95)


def test_bias_and_gelu(table):
    cases = [Linear(x, USUAL_DTYPE, has_bias=True, has_gelu=True) for x in affordable(LAYERS)]
    add_all(table, f"layers with bias and gelu, {USUAL_DTYPE}", cases, 1.1, None)


@pytest.mark.parametrize(
    ("output", "math", "target"),
    [("bfloat16", None, 0.9), ("float32", None, None), ("float32", "fast", 0.9)],
)
def test_float8(table, output, math, target):
    """The peer's sums are those of "fast". By default, ours into float32 are more accurate."""
    case = Linear(Product(SIDE, SIDE, SIDE), FLOAT8, output=output, math=math)
    table.add(case.row().aim_at_ratio(on_gpu(target)))


def test_int8(table):
    case = Linear(Product(SIDE, SIDE, SIDE), "int8", output="int32")
    table.add(case.row().aim_at_rate(on_gpu(1300)))


@pytest.mark.parametrize("layout", ["NT", "NN"])
def test_int8_weights(table, layout):
    side = 4096 if ON_CPU else 8192
    shapes = [Product(rows, side, side, layout) for rows in (1, 4, 8, 16)]
    cases = [Linear(shape, "float16", weights="int8") for shape in shapes]
    add_all(table, f"products of float16 by int8 weights, {layout}", cases, None, 1.5)


@needs_gpu
def test_int8_weights_of_many_rows(table):
    shapes = [Product(rows, SIDE, SIDE) for rows in (64, 128, 256, 512, 2048)]
    cases = [Linear(shape, "float16", weights="int8") for shape in shapes]
    add_all(table, "products of many float16 rows by int8 weights", cases, None, None)


@pytest.mark.parametrize("dtype", DTYPES)
def test_products(table, dtype):
    cases = [Linear(shape, dtype) for shape in affordable(PRODUCTS)]
    add_all(table, f"networks' products, {dtype}", cases, *PRODUCT_TARGETS[dtype])


@pytest.mark.parametrize("order", ["first", "last"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_convolutions(table, dtype, order):
    shapes = [shape._replace(images=2) for shape in CONVOLUTIONS[::3]] if ON_CPU else CONVOLUTIONS
    cases = [Convolution(shape, dtype, order == "last") for shape in shapes]
    work = f"networks' convolutions, {dtype}, channels {order}"
    add_all(table, work, cases, *CONVOLUTION_TARGETS[dtype])


def test_attention(table):
    cases = [Linear(shape, USUAL_DTYPE) for shape in (ATTENTION[:4] if ON_CPU else ATTENTION)]
    add_all(table, f"batches of attention, {USUAL_DTYPE}", cases, None, 0.85)


def test_small_matrices_with_long_sums(table):
    shapes = [Product(4, 4, 1024, layout, (4096,)) for layout in ("NN", "NT", "TN", "TT")]
    cases = [Linear(shape, USUAL_DTYPE) for shape in shapes]
    add_all(table, f"layouts of {shapes[0]}, {USUAL_DTYPE}", cases, None, 0.85)


@needs_gpu
@pytest.mark.parametrize("side", [4096, 5120, 6144, 8192])
def test_float16_cube(table, side):
    table.add(Gemm("float16", side, side, side, target=1).row())


@needs_gpu
def test_float16_without_wgmma(table):
    """This family serves every card from sm_80 on but Hopper."""
    table.add(Gemm("float16", 4096, 4096, 4096, target=0.68).row_on("GemmMma"))
