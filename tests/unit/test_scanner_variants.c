/* The cross-check of instruction sets, on this processor and under this build's sanitizers. */
#include "cross/scanner_variants.c" // NOLINT(bugprone-suspicious-include)
