#!/usr/bin/env bash
# Fuzzes filters, starting from the Spark cases. What it learns and finds stays in the folder.
# Usage: tests/fuzz/run.sh [SECONDS] [BUILD_FOLDER]
set -euo pipefail
cd "$(dirname "$0")/../.."

build=${2:-build/fuzz}
scripts/install-packages build test fuzz
cmake -S . -B "$build" -DCMAKE_C_COMPILER=clang \
    -DKEYPROOF_SANITIZE="fuzzer-no-link;address;undefined" >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target fuzz_filter

mkdir -p "$build/corpus"
sed -e '/^#/d' -e '/^$/d' -e 's/ ==> .*//' -e 's/.*/string(&) > ""/' tests/spark/cases/*.txt |
    split --lines=1 --suffix-length=4 - "$build/corpus/case-"
"$build/fuzz_filter" -max_total_time="${1:-60}" -max_len=400 -timeout=60 -rss_limit_mb=4096 \
    -artifact_prefix="$build/" "$build/corpus"
