#!/bin/sh
# Tests the NEON forms of the scanner, Snappy and the kernel: natively on 64-bit Arm, and elsewhere
# under qemu-user.
set -eu

scratch=${1:?usage: run.sh SCRATCH_FOLDER}
mkdir -p "$scratch"
scratch=$(cd "$scratch" && pwd)
cd "$(dirname "$0")/../../../src"

if [ "$(uname -m)" = aarch64 ]; then
    compiler=${CC:-cc} runner=env
else
    compiler=aarch64-linux-gnu-gcc runner=qemu-aarch64
fi

# Only libc is here for Arm. Other libraries lend their headers, and a call to one would crash.
try() {
    program=$scratch/$(basename "$1" .c)
    "$compiler" -std=c17 -D_GNU_SOURCE -DXXH_INLINE_ALL -O3 -static -Wall -Wextra -Wconversion \
        -Werror -I. -I../include -I../tests/unit/cross -idirafter /usr/include -o "$program" \
        "$@" base/vector.c -lm -Wl,--unresolved-symbols=ignore-all
    "$runner" "$program"
}

try ../tests/unit/cross/scanner_variants.c formats/text/structure*.c
try ../tests/unit/test_snappy.c io/snappy.c base/cursor.c
try ../tests/unit/test_kernel.c kernel/*.c value/nested.c value/row_set.c base/arena.c \
    base/buffer.c base/error.c base/spill.c base/temp_file.c base/text.c base/workers.c
