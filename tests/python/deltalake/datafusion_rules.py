"""Where the package's SQL and counts differ from Spark's."""
import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake


def attempt(label, action):
    try:
        print(label, action())
    except Exception as error:
        print(label, type(error).__name__)


def query(text):
    return [list(it.values()) for it in pa.table(QueryBuilder().register("t", DeltaTable("t")).execute(text).read_all()).to_pylist()]


def merge(source, **more):
    return DeltaTable("t").merge(pa.table(source), "t.id = s.id", source_alias="s", target_alias="t", **more)


def files(result):
    return {key: it for key, it in sorted(result.items()) if key.endswith(("added_files", "removed_files", "files_added", "files_removed"))}


write_deltalake("t", pa.table({"id": [1, 2, 3, 7], "v": [1, 2, 3, 4]}), configuration={"delta.enableChangeDataFeed": "true"})
attempt("division", lambda: query("select id / 2, -id / 2, id / cast(2 as double) as half, avg(v) / 8 from t where id = 7 group by id"))
attempt("by zero", lambda: query("select id / 0 from t"))
attempt("update", lambda: files(DeltaTable("t").update(new_values={"v": 9}, predicate="id = 1")))
attempt("delete", lambda: files(DeltaTable("t").delete("id = 7")))
twice = {"id": [2, 2], "v": [5, 6]}
attempt("neither counts", lambda: files(merge(twice).when_matched_update_all("s.v = 0").execute()))
attempt("both count", lambda: files(merge(twice).when_matched_update_all("s.v > 0").execute()))
attempt("one each", lambda: files(merge(twice).when_matched_update_all("s.v = 5").when_matched_delete("s.v = 6").execute()))
attempt("one counts", lambda: files(merge(twice).when_matched_update_all("s.v = 6").execute()))
attempt("both delete", lambda: files(merge(twice).when_matched_delete("s.v > 0").execute()))
attempt("same columns", lambda: files(merge({"id": [8], "v": [8]}, merge_schema=True).when_not_matched_insert_all().execute()))
attempt("new column", lambda: files(merge({"id": [9], "v": [8], "w": [1]}, merge_schema=True).when_not_matched_insert_all().execute()))
print(query("select id, v from t order by id"))
for n in range(4):
    write_deltalake("small", pa.table({"id": [n // 2]}), mode="append")
attempt("by statistics", lambda: DeltaTable("small").optimize.compact(partition_filters=[("id", "=", "1")])["numFilesRemoved"])
