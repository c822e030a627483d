"""Adds the length and the CRC-32C checksums that each record in a TensorBoard event file needs.

TensorBoard's own writer computes these one byte at a time in Python, which takes longer than a
training step. A CRC is linear, so NumPy can look up each byte's share and combine them with XOR.
"""

import struct
from functools import cache

import numpy as np

from minigraph.engine.values.buffers import Value

_POLYNOMIAL = 0x82F63B78
_MASK_OFFSET = 0xA282EAD8  # the file format adds this to each checksum, after rotating it
_ALL_ONES = 2**32 - 1
_BLOCK = 1024  # bytes


def with_checksums(data: bytes) -> bytes:
    """The length and the data, each followed by its checksum."""
    length = struct.pack("<Q", len(data))
    return length + _checksum(length) + data + _checksum(data)


def _checksum(data: bytes) -> bytes:
    crc = _crc32c(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + _MASK_OFFSET) & _ALL_ONES)


def _crc32c(data: bytes) -> int:
    shares, row_starts = _shares()
    crc = _ALL_ONES
    for start in range(0, len(data), _BLOCK):
        block = bytearray(data[start : start + _BLOCK])
        for place in range(min(4, len(block))):  # the CRC so far goes into the first bytes
            block[place] ^= crc & 255
            crc >>= 8
        places = row_starts[-len(block) :] + np.frombuffer(block, np.uint8)
        crc ^= int(np.bitwise_xor.reduce(shares.take(places)))
    return crc ^ _ALL_ONES


@cache
def _shares() -> tuple[Value, Value]:
    """Return a flattened table of what each byte value adds to a CRC, and its rows' offsets.

    The table has a row for each position in a block, and a column for each of the 256 byte values.
    """
    last = np.arange(256, dtype=np.uint32)
    for _ in range(8):
        last = (last >> 1) ^ (last & 1) * _POLYNOMIAL
    rows = [last]
    while len(rows) < _BLOCK:
        rows.append((rows[-1] >> 8) ^ last[rows[-1] & 255])
    return np.concatenate(rows[::-1]), np.arange(_BLOCK) * 256
