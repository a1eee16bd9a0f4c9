#!/usr/bin/env bash
# Fuzzes one target, starting from the project's samples. What it learns and finds stays in the folder.
# Usage: tests/fuzz/run.sh TARGET [SECONDS] [BUILD_FOLDER]
set -euo pipefail
cd "$(dirname "$0")/../.."

target=${1:?name a target, such as parquet for tests/fuzz/parquet.c}
build=${3:-build/fuzz}
corpus=$build/corpus-$target
longest=1000
scripts/install-packages build test fuzz
cmake -S . -B "$build" -DCMAKE_C_COMPILER=clang \
    -DKEYPROOF_SANITIZE="fuzzer-no-link;address;undefined" >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target "fuzz_$target"

mkdir -p "$corpus"
case $target in
filter)
    sed -e '/^#/d' -e '/^$/d' -e 's/ ==> .*//' -e 's/.*/string(&) > ""/' tests/spark/cases/*.txt |
        split --lines=1 --suffix-length=4 - "$corpus/case-"
    ;;
text)
    printf '00Title\nid; b\n1; "x""\n;"\r\n; \n' >"$corpus/csv"
    printf '\1000[{"id": "\\""},\n{}]' >"$corpus/json"
    printf '\1000%s' '{"id": {"a": [-0.10000000000000001e-3, NaN, "\ud83d\ude00\n",], "A": null}}' \
        >"$corpus/values"
    ;;
check_file)
    { printf 0 && cat examples/checks.yaml; } >"$corpus/yaml"
    printf '1[{"rule": "unique", "fields": ["id"], "coverage": 0.5}]' >"$corpus/json"
    { printf 2 && cat examples/plant/rulesets/pump_rules.ttl; } >"$corpus/turtle"
    ;;
*)
    python3 -B tests/fuzz/write_seeds.py "$target" "$corpus"
    longest=2500
    ;;
esac
"$build/fuzz_$target" -max_total_time="${2:-60}" -max_len="$longest" -timeout=60 \
    -rss_limit_mb=4096 -artifact_prefix="$build/" "$corpus"
