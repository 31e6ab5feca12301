"""`convert_to_deltalake` and `to_pyarrow_dataset`."""
import os

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from deltalake import DeltaTable, Field, Schema, convert_to_deltalake, write_deltalake


def attempt(label, action):
    try:
        print(label, action())
    except Exception as error:
        print(label, type(error).__name__)


def put(path, **columns):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    pq.write_table(pa.table(columns), path)


def converted(path, **options):
    convert_to_deltalake(path, **options)
    table = DeltaTable(path)
    commit = next(iter(table.history()))
    rows = sorted(table.to_pyarrow_dataset().to_table().to_pylist(), key=str)
    added = pa.table(table.get_add_actions()).column("num_records").to_pylist()
    return rows, commit["operation"], sorted(commit["operationParameters"].items()), tuple(table.protocol()), sorted(added, key=str)


put("flat/a.parquet", id=[1, 2])
put("flat/b.parquet", id=[3], note=["n"])
attempt("flat", lambda: converted("flat", name="flat", description="d", configuration={"delta.appendOnly": "true"}))
print(DeltaTable("flat").metadata().name, DeltaTable("flat").metadata().description, DeltaTable("flat").metadata().configuration)
attempt("again", lambda: converted("flat"))
attempt("again, ignored", lambda: convert_to_deltalake("flat", mode="ignore"))
put("hive/yr=1/a.parquet", id=[1])
put("hive/yr=2/a.parquet", id=[2, 3])
by_year = Schema([Field("yr", "integer")])
attempt("partitions not named", lambda: converted("hive"))
attempt("no strategy", lambda: converted("hive", partition_by=by_year))
attempt("hive", lambda: converted("hive", partition_by=by_year, partition_strategy="hive", collect_stats=False))
os.makedirs("empty")
attempt("no files", lambda: converted("empty"))

write_deltalake("t", pa.table({"k": ["a", "b", "b"], "id": [1, 2, 3]}), partition_by=["k"])
write_deltalake("t", pa.table({"k": ["a"], "id": [9]}), mode="append")
dataset = DeltaTable("t").to_pyarrow_dataset()
print(dataset.schema.names, dataset.count_rows(), len(dataset.files), type(dataset).__name__)
print(dataset.to_table(filter=ds.field("id") > 2).sort_by("id").to_pylist())
print(len(list(dataset.get_fragments(ds.field("k") == "b"))), len(list(dataset.get_fragments(ds.field("id") > 5))))
print(DeltaTable("t").to_pyarrow_dataset(file_pruning_predicate=[("k", "=", "a")]).to_table(columns=["id"]).sort_by("id").to_pylist())
print(DeltaTable("t").to_pyarrow_dataset(as_large_types=True).schema.field("k").type)
print(sorted(os.path.dirname(it) for it in dataset.files))
old = DeltaTable("t").to_pyarrow_dataset()
DeltaTable("t").delete("k = 'b'")
print(old.count_rows())
DeltaTable("t").vacuum(0, dry_run=False, enforce_retention_duration=False)
attempt("after a vacuum", lambda: old.to_table().num_rows)
write_deltalake("vectors", pa.table({"id": [1]}), configuration={"delta.enableDeletionVectors": "true"})
attempt("vectors", lambda: DeltaTable("vectors").to_pyarrow_dataset().count_rows())
attempt("vectors, as a table", lambda: DeltaTable("vectors").to_pyarrow_table().num_rows)
