"""`load_cdf`: its bounds, columns and filter, and a table that has no feed."""
import pyarrow as pa
from deltalake import DeltaTable, write_deltalake


def attempt(label, action):
    try:
        print(label, action())
    except Exception as error:
        print(label, type(error).__name__)


def feed(path="t", version=None, **bounds):
    rows = pa.table(DeltaTable(path, version).load_cdf(**bounds).read_all()).to_pylist()
    return sorted(tuple(str(it) for key, it in row.items() if key != "_commit_timestamp") for row in rows)


rows = pa.table({"k": ["a", "b"], "id": [1, 2], "v": ["x", "y"]})
write_deltalake("t", rows, partition_by=["k"], configuration={"delta.enableChangeDataFeed": "true"})
DeltaTable("t").update(new_values={"v": "z"}, predicate="id = 1")
DeltaTable("t").delete("k = 'b'")
write_deltalake("t", rows.slice(1), mode="overwrite")
print([(it.name, str(it.type).removesuffix("_view")) for it in pa.table(DeltaTable("t").load_cdf().read_all()).schema])
attempt("all", feed)
attempt("one", lambda: feed(starting_version=1, ending_version=1))
attempt("end past", lambda: feed(starting_version=3, ending_version=9))
attempt("start past", lambda: feed(starting_version=4))
attempt("start past, allowed", lambda: feed(starting_version=4, allow_out_of_range=True))
attempt("backwards", lambda: feed(starting_version=2, ending_version=1))
attempt("backwards, allowed", lambda: feed(starting_version=2, ending_version=1, allow_out_of_range=True))
attempt("from the future", lambda: feed(starting_timestamp="2099-01-01T00:00:00Z"))
attempt("from the future, allowed", lambda: feed(starting_timestamp="2099-01-01T00:00:00Z", allow_out_of_range=True))
attempt("to the past", lambda: feed(ending_timestamp="2001-01-01T00:00:00Z"))
attempt("to the future", lambda: feed(starting_version=3, ending_timestamp="2099-01-01T00:00:00Z"))
attempt("no zone", lambda: feed(starting_timestamp="2020-01-01"))
attempt("columns", lambda: feed(starting_version=3, columns=["_change_type", "id"]))
attempt("no such column", lambda: feed(starting_version=3, columns=["id", "absent"]))
attempt("filter", lambda: feed(predicate="v = 'z'"))
attempt("filter on the kind", lambda: feed(predicate="_change_type = 'delete'"))
attempt("an old handle", lambda: feed(version=1, starting_version=1))
attempt("negative", lambda: feed(starting_version=-1))
write_deltalake("plain", rows)
attempt("no feed", lambda: feed("plain"))
DeltaTable("plain").alter.set_table_properties({"delta.enableChangeDataFeed": "true"})
DeltaTable("plain").delete("id = 1")
attempt("before it was on", lambda: feed("plain"))
attempt("since it was on", lambda: feed("plain", starting_version=1))
