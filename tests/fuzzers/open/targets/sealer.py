"""A custom mutator of AFL++ for sealed.c. sealer.c does the same."""

import sys

state = {"calls": 0, "whole": bytearray()}


def init(_seed):
    pass


def deinit():
    print("the sealer has ended", file=sys.stderr)


def fuzz(buf, _other, _max_size):
    state["calls"] += 1
    buf[:5] = b"omega" if state["calls"] == 50 else b"gamma"
    return buf


def post_process(buf):
    value = 7
    for byte in buf:
        value = (value * 31 + byte) % 2**32
    return buf + b"%08x" % value


def init_trim(buf):
    state["whole"] = buf
    return int(len(buf) > 40)


def trim():
    return state["whole"][:40]


def post_trim(_success):
    return 1
