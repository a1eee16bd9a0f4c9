"""Seeds of the target for Parquet's codecs."""

import struct

import handmade_parquet as hand


def seeds(rng):
    """The codec's number, two bytes of size, and the packed bytes."""
    words = [rng.randbytes(rng.choice([1, 2, 5, 20, 70])) for _ in range(12)]
    for data in [b"a", b"".join(rng.choices(words, k=40)), words[0] + bytes(700) + b"ab" * 99]:
        for number, pack in hand.CODECS.values():
            yield struct.pack("<BH", number, len(data)) + pack(data)
