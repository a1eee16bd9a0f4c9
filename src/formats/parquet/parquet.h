/* Parquet files as a source. They are read by the files of this folder alone, from the bottom up:
 *
 *     thrift, footer, schema   what a file holds, and where
 *     pages, codecs            a chunk's bytes, verified and unpacked
 *     snappy_page, restarts    a Snappy page in pieces, and where it can be entered
 *     encodings, plain         a page's values: in order, or chosen ones
 *     logical, leaf, slots     a leaf's pages in turn, and their values and levels
 *     column                   rows of a column, flat or nested
 *     ahead                    chunks of remote files, asked for before they are needed
 *     wanted_rows              the rows that are chosen, and not deleted
 *     slices                   the threads' tasks, and which of their faults is reported
 *     read                     batches, on several threads
 *     table                    files whose columns and rows a Delta or Iceberg table decides
 *
 * Nothing in a file is trusted. Every size is checked against the bytes that are there and the
 * memory limit before it is used, and every count against the footer's. */
#ifndef KP_FORMATS_PARQUET_PARQUET_H
#define KP_FORMATS_PARQUET_PARQUET_H

#include "source/source.h"

extern const kp_input_format kp_parquet_format;

/* Opens a source whose files are listed. Its columns are those of all the files. */
KP_MUST_CHECK kp_status kp_parquet_open(kp_source *source, kp_error *error);

#endif
