"""pandas and pyarrow, in and out."""
import datetime
import decimal
import os
import warnings

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake

warnings.simplefilter("ignore")
frame = pd.DataFrame({"id": [1, 2, 3], "city": ["Oslo", None, "Lima"], "price": [1.5, 2.0, None]})
frame["at"] = pd.to_datetime(["2026-01-01 10:00", "2026-01-02 11:30", None]).tz_localize("Europe/Paris")
frame["kind"] = pd.Categorical(["a", "b", "a"])
write_deltalake("frame", frame)
dt = DeltaTable("frame")
print(dt.schema(), dt.to_pandas(), dt.to_pandas().dtypes, sep="\n")
print(dt.to_pandas(columns=["city"], filters=[("id", ">", 2)]))
print(pq.read_table(dt.file_uris()[0]).num_rows)
frame.to_parquet(os.path.abspath("plain.parquet"))
print(sorted(os.listdir()), len(pd.read_parquet("plain.parquet")))

table = pa.table({
    "small": pa.array([1], pa.uint8()),
    "money": [decimal.Decimal("1.25")],
    "day": [datetime.date(2026, 1, 5)],
    "local": [datetime.datetime(2026, 1, 5, 9)],
    "tags": pa.array([["a", "b"]], pa.large_list(pa.large_string())),
    "point": [{"x": 1, "y": 2.5}],
    "counts": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int32())),
})
write_deltalake("typed", table)
write_deltalake("typed", table.to_batches(), mode="append")
typed = DeltaTable("typed")
print(typed.schema(), typed.to_pyarrow_table().to_pylist(), sep="\n")
os.remove(typed.file_uris()[0])
try:
    typed.to_pyarrow_table()
except FileNotFoundError:
    print("a file is missing")
