#!/bin/sh
# Tests the scanner's NEON variant: natively on 64-bit Arm, and elsewhere under qemu-user.
set -eu

scratch=${1:?usage: run.sh SCRATCH_FOLDER}
root=$(cd "$(dirname "$0")/../../.." && pwd)

if [ "$(uname -m)" = aarch64 ]; then
    compiler=${CC:-cc} runner=env
else
    compiler=aarch64-linux-gnu-gcc runner=qemu-aarch64
fi

mkdir -p "$scratch"
"$compiler" -std=c17 -D_GNU_SOURCE -O2 -static -Wall -Wextra -Wconversion -Werror \
    -I"$root/src" -I"$root/include" -o "$scratch/scanner_variants" \
    "$root/tests/unit/cross/scanner_variants.c" "$root"/src/formats/text/structure*.c \
    "$root/src/base/vector.c"
"$runner" "$scratch/scanner_variants"
