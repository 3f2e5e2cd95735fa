"""A custom mutator of AFL++ for sealed.c. sealer.c does the same."""

import itertools
import sys

calls = itertools.count(1)
whole = bytearray()


def init(_seed: int) -> None:
    pass


def deinit() -> None:
    print("the sealer has ended", file=sys.stderr)


def fuzz(buf: bytearray, _other: bytearray, _max_size: int) -> bytearray:
    buf[:5] = b"omega" if next(calls) == 50 else b"gamma"
    return buf


def post_process(buf: bytearray) -> bytearray:
    if len(buf) > 4000:
        return bytearray()
    value = 7
    for byte in buf:
        value = (value * 31 + byte) % 2**32
    return buf + b"%08x" % value


def init_trim(buf: bytearray) -> int:
    whole[:] = buf
    return int(len(buf) > 40)


def trim() -> bytearray:
    return whole[:40]


def post_trim(_success: bool) -> int:
    return 1
