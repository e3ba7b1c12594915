"""Writes this folder's files with other people's writers: pip install duckdb pyarrow.

parquet_test.go works out the same rows.
"""
import datetime as dt
import decimal
import uuid

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = range(300)
rows = pa.table({
    "id": pa.array([i - 100 for i in ROWS], pa.int32()),
    "big": [i * 10**12 for i in ROWS],
    "Half Way": [i / 2 for i in ROWS],
    "odd": [i % 2 == 1 for i in ROWS],
    "name": [f"é{i % 7}" for i in ROWS],
    "maybe": [i if i % 3 else None for i in ROWS],
    "tags": [None if i % 5 == 4 else [str(j) for j in range(i % 5)] for i in ROWS],
    "at": [{"x": i, "y": -i} if i % 4 else None for i in ROWS],
})
small = dict(row_group_size=280, data_page_size=256, write_batch_size=70, store_schema=False)
for codec in "snappy", "gzip", "zstd", "lz4", "brotli":
    pq.write_table(rows, f"rows-arrow-{codec}.parquet", compression=codec, **small)
pq.write_table(rows, "rows-arrow-plain.parquet", compression="none", use_dictionary=False, write_page_checksum=True, **small)
pq.write_table(rows, "rows-arrow-v2.parquet", data_page_version="2.0", use_dictionary=False, **small, column_encoding={
    "id": "DELTA_BINARY_PACKED", "big": "BYTE_STREAM_SPLIT", "Half Way": "BYTE_STREAM_SPLIT", "odd": "RLE",
    "name": "DELTA_BYTE_ARRAY", "maybe": "DELTA_BINARY_PACKED", "tags.list.element": "DELTA_LENGTH_BYTE_ARRAY"})
duckdb.sql("COPY (FROM rows) TO 'rows-duckdb-v1.parquet'")
duckdb.sql("COPY (FROM rows) TO 'rows-duckdb-v2.parquet' (PARQUET_VERSION V2, COMPRESSION zstd)")

moment = dt.datetime(1969, 7, 20, 20, 17, 40, 123456)
price = decimal.Decimal("-0.050")
types = pa.table({
    "millis": pa.array([moment.replace(microsecond=123000)], pa.timestamp("ms")),
    "micros": pa.array([moment], pa.timestamp("us", "UTC")),
    "nanos": pa.array([moment], pa.timestamp("ns")),
    "date": [moment.date()],
    "clock": [moment.time()],
    "price": pa.array([price], pa.decimal128(9, 3)),
    "wide": pa.array([price], pa.decimal128(30, 3)),
    "u32": pa.array([2**32 - 1], pa.uint32()),
    "u64": pa.array([2**64 - 1], pa.uint64()),
    "tiny": pa.array([-7], pa.int8()),
    "single": pa.array([2.0], pa.float32()),
    "blob": [b"\xff\x00"],
    "uuid": pa.array([uuid.UUID(int=10).bytes], pa.uuid()),
    "nothing": pa.nulls(1),
    "pairs": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int64())),
    "grid": [[[1]]],
    "gaps": [[1, None]],
})
pq.write_table(types, "types-arrow.parquet", store_schema=False)
pq.write_table(types, "types-int96.parquet", store_schema=False, use_deprecated_int96_timestamps=True)
duckdb.sql("COPY (FROM types) TO 'types-duckdb.parquet'")
