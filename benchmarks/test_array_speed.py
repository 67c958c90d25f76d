"""Plain array code: the same expressions on Arrays, and on the peer's own."""

import math

import numpy as np
import pytest
from jobs import Sizes, converted, encode, random_encoder, random_sentences
from operands import ON_CPU, PEER, error, normal, tolerance
from report import Row
from timing import time_both

import clblast

SIDE = 4096 if ON_CPU else 8192

# With the matrices' worth of bytes that each reads and writes.
EXPRESSIONS = {
    "a + b": (3, lambda xp, a, b: a + b),
    "a / b": (3, lambda xp, a, b: a / b),
    "2 * a": (2, lambda xp, a, b: 2 * a),
    "a ** 2": (2, lambda xp, a, b: a**2),
    "exp(a)": (2, lambda xp, a, b: xp.exp(a)),
    "tanh(a)": (2, lambda xp, a, b: xp.tanh(a)),
    "maximum(a, b)": (3, lambda xp, a, b: xp.maximum(a, b)),
    "a > b": (2, lambda xp, a, b: a > b),
    "a + row": (2, lambda xp, a, b: a + b[0]),
    "a * column": (2, lambda xp, a, b: a * b[:, :1]),
    "a.sum()": (1, lambda xp, a, b: a.sum()),
    "a.sum(0)": (1, lambda xp, a, b: a.sum(0)),
    "a.sum(1)": (1, lambda xp, a, b: a.sum(1)),
    "a.mean(1), rows of 128": (1, lambda xp, a, b: a.reshape(-1, 128).mean(1)),
    "amax(a, 0)": (1, lambda xp, a, b: xp.amax(a, 0)),
    "amax(a, 1)": (1, lambda xp, a, b: xp.amax(a, 1)),
    "a.argmax(0)": (1, lambda xp, a, b: a.argmax(0)),
    "a.argmax(1)": (1, lambda xp, a, b: a.argmax(1)),
}
# With each letter's size on a GPU. A CPU has half.
CONTRACTIONS = {
    "bik,bjk->bij": dict(b=8, i=2048, j=2048, k=2048),
    "abij,ijcd->abcd": dict.fromkeys("abcdij", 64),
    "ij,jk,kl->il": dict.fromkeys("ijkl", 4096),
    "aibj,jcid->abcd": dict.fromkeys("abcdij", 64),
}


def on_gpu(target):
    return None if ON_CPU else target


def checked_error(ours, reference, limit):
    found = error(PEER.from_host(ours.numpy()), PEER.widen(reference))
    assert found <= limit, "the result is wrong"
    return found


@pytest.mark.parametrize("dtype", ["float32"] if ON_CPU else ["float32", "float16"])
@pytest.mark.parametrize("name", EXPRESSIONS)
def test_expression(table, name, dtype):
    matrices, function = EXPRESSIONS[name]
    a, b = (normal(each, SIDE**2, dtype).shaped((SIDE, SIDE), "N") for each in "ab")
    calls = lambda: function(np, a.ours, b.ours), lambda: function(PEER.xp, a.peer, b.peer)
    with np.errstate(all="ignore"):
        found = checked_error(calls[0](), calls[1](), tolerance(dtype, SIDE))
        ours, peers = (matrices * a.host.nbytes / each / 1e9 for each in time_both(*calls))
    row = Row(f"{name}, {dtype} {SIDE}x{SIDE}", "GB/s", ours, peers, ours / peers, error=found)
    table.add(row.aim_at_ratio(on_gpu(0.9)))


def test_small_sum(table):
    """Its rounds are long, as a host's speed changes from moment to moment."""
    a, b = (normal(name, 1024, "float32") for name in "ab")
    assert np.array_equal((a.ours + b.ours).numpy(), a.host + b.host)
    seconds = time_both(lambda: a.ours + b.ours, lambda: a.peer + b.peer, seconds=0.3)
    ours, peers = (1e6 * each for each in seconds)
    row = Row("a + b, float32 1024, queued", "us", ours, peers, peers / ours)
    table.add(row.aim_at_ratio(on_gpu(1)))


@pytest.mark.parametrize("subscripts", CONTRACTIONS)
def test_einsum(table, subscripts):
    sizes = {letter: size // (1 + ON_CPU) for letter, size in CONTRACTIONS[subscripts].items()}
    terms = subscripts.partition("->")[0].split(",")
    shapes = [tuple(sizes[letter] for letter in term) for term in terms]
    given = [normal(str(i), math.prod(x), "float32").shaped(x, "N") for i, x in enumerate(shapes)]
    PEER.matmul(given[0].peer, given[0].peer, None)  # turns tf32 off
    calls = (
        lambda: np.einsum(subscripts, *(x.ours for x in given)),
        lambda: PEER.einsum(subscripts, *(x.peer for x in given)),
    )
    exact = PEER.einsum(subscripts, *(PEER.widen(x.peer) for x in given))
    found = checked_error(calls[0](), exact, tolerance("float32", 4096))
    ours, peers = (1e3 * each for each in time_both(*calls))
    row = Row(f"einsum {subscripts}, float32", "ms", ours, peers, peers / ours, error=found)
    table.add(row.aim_at_ratio(on_gpu(1.8)))


def test_encoder(table):
    sentences, target = (32, 0.8) if ON_CPU else (256, 1.2)
    host = random_encoder(Sizes()), *random_sentences(Sizes(), sentences, 128)
    arrays, tensors = converted(host, clblast.asarray), converted(host, PEER.from_host)
    PEER.matmul(tensors[2], tensors[2], None)  # turns tf32 off
    calls = (
        lambda: encode(*arrays).numpy(),
        lambda: PEER.to_host(encode(*tensors, PEER.xp, PEER.erf)),
    )
    found = checked_error(encode(*arrays), PEER.from_host(calls[1]()), tolerance("float32", 1536))
    ours, peers = (1e3 * each for each in time_both(*calls, rounds=5))
    work = f"all-MiniLM-L6-v2, float32, {sentences} sentences of 128 tokens"
    table.add(Row(work, "ms", ours, peers, peers / ours, error=found).aim_at_ratio(target))
