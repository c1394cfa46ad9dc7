"""Decorators and intrinsics for compiled functions (kernels), chunking, and text-to-array conversion."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic
from numpy.typing import NDArray

from hyphsite.threads import count_available_threads, map_unbounded
from patterns.engine.kernel_cache import enable_caching

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])
Utf8 = bytes | memoryview  # Valid UTF-8.
AnyText = TypeVar("AnyText", bound=str | Utf8)

CODE_POINT_COUNT = sys.maxunicode + 1
CHUNK_SIZE = 1 << 17  # Characters per chunk. The arrays of one chunk fit in the CPU cache.
MIN_CHUNKS_PER_THREAD = 16  # A scan of fewer chunks takes less time than starting a thread.
PREFETCH_DISTANCE = 48  # How many items ahead a loop calls `prefetch`.


def kernel(function: F) -> F:
    """Decorate `function` so that it is compiled on first use, cached on disk, and run without the GIL.

    Division does not check for zero, because a loop that can raise is not vectorised.
    """
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    enable_caching(dispatcher, function)
    return cast(F, dispatcher)


def inline(function: F) -> F:
    """Decorate `function` so that it is inlined into the kernels that call it."""
    return cast(F, numba.njit(inline="always")(function))


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Intrinsic: ask the CPU to start loading `array[index]`. This is a hint, which changes no result.

    It saves 30% of the processor time of training, and 39% of that of distillation.
    """

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        pointer = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        hints = [ir.IntType(32)(value) for value in (0, 3, 1)]  # Read access, high locality, data cache.
        function_type = ir.FunctionType(ir.VoidType(), [value.type for value in (pointer, *hints)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], function_type),
            [pointer, *hints],
        )
        return context.get_dummy_value()

    return numba.void(array, numba.intp), generate_code


prefetch = cast(Callable[[Array, int], None], intrinsic(_prefetch))


@inline
def count_bits(value: int) -> int:
    """Return the number of set bits in the 64-bit integer `value`."""
    bits = np.uint64(value)
    bits -= bits >> np.uint64(1) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + (bits >> np.uint64(2) & np.uint64(0x3333333333333333))
    bits = bits + (bits >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64(bits * np.uint64(0x0101010101010101) >> np.uint64(56))  # type: ignore[return-value]


@inline
def append_set_bits(indices: Array, count: int, offset: int, bits: int) -> int:
    """Append `offset` plus the index of each set bit of `bits` to `indices`, and return the new `count`.

    Testing 64 items into the bits of one integer takes a few vector instructions and no branch.

        indices: uint32[capacity], written from index `count` on
    """
    remaining_bits = np.uint64(bits)
    while remaining_bits:
        indices[np.uint32(count)] = offset + count_bits(~remaining_bits & remaining_bits - np.uint64(1))  # type: ignore[arg-type]
        remaining_bits &= remaining_bits - np.uint64(1)
        count += 1
    return count


def map_chunks(function: Callable[[memoryview], bytes], text: Utf8) -> bytes:
    """Apply `function` in parallel to chunks of whole lines of `text`, and return the joined results.

    Each result is written as soon as it is ready, so that its memory can be reused.
    """
    output = io.BytesIO()
    output.writelines(map_unbounded(function, list(iter_chunks(memoryview(text)))))
    return output.getvalue()


def split_range(size: int, min_chunk_count: int = 1) -> list[slice]:
    """Split `range(size)` into one slice per available thread.

    There are fewer slices if one would have under `min_chunk_count` × CHUNK_SIZE items, but at least one.
    """
    slice_count = max(min(count_available_threads(), size // (min_chunk_count * CHUNK_SIZE)), 1)
    return [
        slice(*bounds) for bounds in pairwise(size * index // slice_count for index in range(slice_count + 1))
    ]


def split_for_scan(size: int) -> list[slice]:
    """Split `range(size)` for a single fast scan of an array, where only a large slice justifies a thread."""
    return split_range(size, MIN_CHUNKS_PER_THREAD)


def iter_chunks(text: AnyText) -> Iterator[AnyText]:
    """Yield `text` in chunks of whole lines, each of about 2 × CHUNK_SIZE items."""
    line_end: re.Pattern[Any] = re.compile("\n" if isinstance(text, str) else b"\n")
    start = 0
    while start < len(text):
        end = match.end() if (match := line_end.search(text, start + 2 * CHUNK_SIZE)) else len(text)
        yield cast(AnyText, text[start:end])
        start = end


def to_byte_array(text: Utf8) -> Array:
    """Return a read-only uint8 view of `text`."""
    return np.frombuffer(memoryview(text).toreadonly(), np.uint8)


def to_codes(text: str | Utf8) -> Array:
    """Return the code points of `text` as a uint32 array.

    Like all arrays of a text it is read-only, so that kernels are compiled for only one type.
    """
    if isinstance(text, str):
        return np.frombuffer(text.encode("utf-32-le"), np.uint32)
    codes = np.empty(len(text), np.uint32)
    codes = codes[: _decode_utf8(to_byte_array(b"".join([text, bytes(3)])), codes)]
    codes.flags.writeable = False
    return codes


@inline
def is_leading_byte(byte: int) -> bool:
    """Return whether `byte` is the first byte of a UTF-8 sequence."""
    return byte >> 6 != 0b10


@kernel
def _decode_utf8(utf8: Array, codes: Array) -> int:
    """Decode `utf8` into `codes`, and return the character count. Python's decoder would hold the GIL.

    A vectorised loop decodes a character at every byte, and a second loop keeps those at leading bytes.

        utf8: uint8[n + 3], valid UTF-8 and three bytes of padding
        codes: uint32[n], written: the code points, from index 0
    """
    for i in range(len(utf8) - 3):
        leading_byte = np.int32(utf8[i])
        code_of_2 = (leading_byte & 0x1F) << 6 | utf8[i + 1] & 0x3F
        code_of_3 = (code_of_2 & 0x3FF) << 6 | utf8[i + 2] & 0x3F
        code_of_4 = min((code_of_3 & 0x7FFF) << 6 | utf8[i + 3] & 0x3F, CODE_POINT_COUNT - 1)
        codes[i] = (
            leading_byte
            if leading_byte < 0xC0
            else code_of_2
            if leading_byte < 0xE0
            else code_of_3
            if leading_byte < 0xF0
            else code_of_4
        )
    count = 0
    for i in range(len(codes)):
        codes[np.uint32(count)] = codes[i]
        count += is_leading_byte(utf8[i])
    return count


def to_text(codes: Array) -> str:
    """Return the string that has the code points `codes`."""
    return str(np.ascontiguousarray(codes, np.uint32).data, "utf-32-le")


class _CompileNotice(event.Listener):
    """Prints a notice when the first kernel is compiled. Loading from the cache raises no event."""

    is_printed = False

    def on_start(self, compile_event: Any) -> None:
        if not self.is_printed and compile_event.data["dispatcher"].__module__.startswith(__package__):
            self.is_printed = True
            print("Compiling the engine. This happens once for an install.", file=sys.stderr, flush=True)

    def on_end(self, compile_event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())  # type: ignore[no-untyped-call]
