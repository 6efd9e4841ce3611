"""Several float32 lanes as one value in kernels, with arithmetic operators.

The IR is portable: LLVM maps a value to one AVX-512 or AVX2 register, or to two of NEON's.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from nlpkit.runtime.bits import I32, broadcast, call_llvm, pointer_to, prefetch
from nlpkit.runtime.jit import helper

# Wider values than the processor's would not all fit in its registers.
LANES = 16 if binding.get_host_cpu_features().get("avx512f") else 8
LINE = 16  # floats in a cache line. Rows are padded to it, so that all machines of a cluster agree.
Lanes = Any  # in annotations of kernels

_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(I32, LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("nlpkit.Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _define_operator(operation: Callable[..., Any], instruction: str) -> None:
    @type_callable(operation)
    def infer(context: Any) -> Any:
        return lambda left, right: _lanes if left == right == _lanes else None

    @lower_builtin(operation, _LanesType, _LanesType)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # "contract" lets a multiplication and an addition fuse.
        return getattr(builder, instruction)(*arguments, flags=["contract"])


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def padded_width(dim: int) -> int:
    return -(-dim // LINE) * LINE


def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """A float32 matrix that starts on a cache line, so that no load of padded rows spans two."""
    memory = np.zeros(rows * width + LINE, np.float32)
    start = -memory.ctypes.data // 4 % LINE
    return memory[start : start + rows * width].reshape(rows, width)


@intrinsic
def load(typing_context: Any, array: Any, index: Any) -> Any:
    """`LANES` items of a contiguous float32 array, from a flat index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(pointer_to(context, builder, signature, arguments, _FLOATS, LANES), align=4)

    return _lanes(array, index), generate


@intrinsic
def store(typing_context: Any, array: Any, index: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(
            arguments[2], pointer_to(context, builder, signature, arguments, _FLOATS, LANES), align=4
        )

    return types.none(array, index, _lanes), generate


@intrinsic
def splat(typing_context: Any, value: Any) -> Any:
    """The same number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return broadcast(builder, arguments[0], LANES)

    return _lanes(types.float32), generate


@intrinsic
def splat_item(typing_context: Any, array: Any, index: Any) -> Any:
    """`splat(array[index])`, without the test for a negative index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = builder.load(pointer_to(context, builder, signature, arguments, ir.FloatType(), 1))
        return broadcast(builder, item, LANES)

    return _lanes(array, index), generate


def _define_choice(comparison: str) -> Any:
    @intrinsic
    def where(typing_context: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, *arguments[:2]), *arguments[2:])

        return _lanes(_lanes, _lanes, _lanes, _lanes), generate

    return where


# For each lane, `then if left < right else otherwise`, and the same for `==`.
where_less, where_equal = _define_choice("<"), _define_choice("==")


def _define_fold(evens: np.ndarray, odds: np.ndarray) -> Any:
    @intrinsic
    def fold(typing_context: Any, low: Any, high: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            orders = (_INTEGERS(order.ravel().tolist()) for order in (evens, odds))
            return builder.fadd(*(builder.shuffle_vector(*arguments, order) for order in orders))

        return _lanes(_lanes, _lanes), generate

    return fold


# A tree of folds sums many values' lanes at once, at a fraction of the cost of summing each alone.
# Processors move numbers cheaply only within a quad, a run of four lanes.
_QUADS = np.arange(2 * LANES).reshape(-1, 4)
_QUAD_PAIRS = np.hstack(np.split(_QUADS, 2))
# In each quad, the two sums of neighbouring lanes of `low`, then those of `high`.
fold_lanes = _define_fold(_QUAD_PAIRS[:, ::2], _QUAD_PAIRS[:, 1::2])
# The sums of neighbouring quads: those of `low`, then those of `high`.
fold_quads = _define_fold(_QUADS[::2], _QUADS[1::2])


@intrinsic
def total(typing_context: Any, values: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name, zero = f"llvm.vector.reduce.fadd.v{LANES}f32", ir.FloatType()(-0.0)
        result = call_llvm(builder, name, ir.FloatType(), zero, arguments[0])
        result.fastmath.add("reassoc")
        return result

    return types.float32(_lanes), generate


@intrinsic
def _shift_into_exponent(typing_context: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.shl(builder.bitcast(arguments[0], _INTEGERS), _INTEGERS(23)), _FLOATS)

    return _lanes(_lanes), generate


@helper
def exp_of_negative(x: Lanes) -> Lanes:
    """e^x for x <= 0, to about five digits, without branches. It stops at e^-28, clear of denormals."""
    power = where_less(x, splat(-28.0), splat(-28.0), x) * splat(1.44269504)
    # Adding 1.5 * 2^23 rounds to a whole number, and leaves it, plus the exponent's bias, in the low bits.
    rounder = splat(12582912.0 + 127.0)
    rounded = power + rounder
    rest = power - (rounded - rounder)
    series = (splat(0.00966637) * rest + splat(0.05592198)) * rest + splat(0.24022349)
    return ((series * rest + splat(0.69312103)) * rest + splat(1.0)) * _shift_into_exponent(rounded)


@helper
def log_of_one_plus(x: Lanes) -> Lanes:
    """ln(1 + x) for 0 <= x <= 1, to within 1e-5."""
    series = (splat(0.03215845) * x - splat(0.13606275)) * x + splat(0.28947478)
    return ((series * x - splat(0.49190896)) * x + splat(0.99949556)) * x


@helper
def prefetch_row(matrix: np.ndarray, row: int) -> None:
    width = matrix.shape[1]
    for at in range(row * width, (row + 1) * width, LINE):
        prefetch(matrix, at)
