"""Word-sized reads, bit tricks and prefetching for kernels, in portable LLVM IR."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
MASK_BYTES = 64


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def pointer_to(context: Any, builder: Any, signature: Any, arguments: Any, element: Any, span: int) -> Any:
    """A pointer to `span` items of the flat array `arguments[0]`, from index `arguments[1]`."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if span and context.enable_boundscheck:
        for edge in (index, builder.add(index, index.type(span - 1))):
            cgutils.do_boundscheck(context, builder, edge, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), element.as_pointer())


@intrinsic
def load_word(typing_context: Any, data: Any, index: Any) -> Any:
    """Eight bytes of `data` as a little-endian uint64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(pointer_to(context, builder, signature, arguments, I64, 8), align=1)

    return types.uint64(data, index), generate


@intrinsic
def store_word(typing_context: Any, data: Any, index: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], pointer_to(context, builder, signature, arguments, I64, 8), align=1)

    return types.none(data, index, types.uint64), generate


@intrinsic
def bytes_between(typing_context: Any, data: Any, index: Any, low: Any, high: Any) -> Any:
    """A bit for each of 64 bytes from `index`, set where low <= byte <= high."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(I8, MASK_BYTES)
        loaded = builder.load(pointer_to(context, builder, signature, arguments, vector, MASK_BYTES), align=1)
        lowest, highest = (broadcast(builder, value, MASK_BYTES) for value in arguments[2:])
        inside = builder.icmp_unsigned("<=", builder.sub(loaded, lowest), builder.sub(highest, lowest))
        return builder.bitcast(inside, I64)

    return types.uint64(data, index, types.uint8, types.uint8), generate


def broadcast(builder: Any, scalar: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, lanes)(None), scalar, I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, lanes)(None))


@intrinsic
def trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), generate


@intrinsic
def count_ones(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading the cache line of a flat array's item. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = pointer_to(context, builder, signature, arguments, I8, 0)
        read, keep_close, data_cache = I32(0), I32(3), I32(1)
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep_close, data_cache)

    return types.none(array, index), generate
