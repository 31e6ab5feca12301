"""Checks the lab against the `deltalake` package, through exported files.

usage: with_deltalake.py DELTALAB CASE
"""

import json
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, WriterProperties, write_deltalake
from lab_command import lab, plain

CASE = sys.argv[2]


def ordered(rows):
    return sorted(rows, key=lambda row: json.dumps(row, sort_keys=True))


def lab_rows(reply):
    return ordered(dict(zip(reply["columns"], row)) for row in reply["rows"])


def arrow_rows(stream):
    return ordered(plain(pa.table(stream).to_pylist(maps_as_pydicts="strict")))


def package_rows(table, version=None):
    return arrow_rows(QueryBuilder().register("t", DeltaTable(table, version=version)).execute("SELECT * FROM t"))


def agree_at_each_version(folder, script, versions):
    """Runs a script about the table `t`, and compares what both engines read from it."""
    reads = "".join(f"\nSELECT * FROM t VERSION AS OF {version};" for version in versions)
    replies = lab(script + reads, "--export", str(folder))[-len(versions) :]
    table = folder / "warehouse" / "t"
    assert DeltaTable(table).version() == versions[-1]
    for version, reply in zip(versions, replies):
        assert package_rows(table, version) == lab_rows(reply), f"version {version}"
    assert replies[-1]["rows"]
    return table


CHANGES = """
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'a'), (4, 'b');
INSERT INTO t VALUES (5, 'a'), (6, 'c');
UPDATE t SET k = 'z' WHERE id = 1;
DELETE FROM t WHERE id IN (2, 5);
MERGE INTO t USING (SELECT * FROM VALUES (3, 'm'), (7, 'n') AS v(id, k)) s ON t.id = s.id
  WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
"""


def writes_and_restore(folder):
    rest = """INSERT INTO t VALUES (8, 'p'); OPTIMIZE t; INSERT OVERWRITE t VALUES (9, 'o');
      RESTORE t TO VERSION AS OF 4; VACUUM t;"""
    table = agree_at_each_version(folder, "CREATE TABLE t (id INT, k STRING);" + CHANGES + rest, range(12))
    operations = [commit["operation"] for commit in DeltaTable(table).history()]
    assert operations[:4] == ["VACUUM END", "VACUUM START", "RESTORE", "WRITE"]
    skipped = DeltaTable(table, version=2).to_pyarrow_table(filters=[("id", ">", 4)])
    assert sorted(skipped["id"].to_pylist()) == [5, 6]


def checkpoints_after_cleanup(folder):
    create = "CREATE TABLE t (id INT, k STRING) TBLPROPERTIES ('delta.checkpointInterval' = '3');"
    script = create + CHANGES + "%advance 40 days\nINSERT INTO t VALUES (8, 'x'); INSERT INTO t VALUES (9, 'y');"
    table = agree_at_each_version(folder, script, [6, 7])
    assert not (table / "_delta_log" / f"{0:020}.json").exists()


def partitions(folder):
    create = "CREATE TABLE t (id INT, k STRING) PARTITIONED BY (k);"
    odd = "INSERT INTO t VALUES (10, 'New York'), (11, 'a/b=c'), (12, NULL), (13, '50%'), (14, 'naïve 東京'); OPTIMIZE t;"
    agree_at_each_version(folder, create + CHANGES + odd, range(7))


def nested_types(folder):
    script = """
    CREATE TABLE t (a TINYINT, d BIGINT, f DOUBLE, g DECIMAL(30, 3), i BOOLEAN, j DATE, k TIMESTAMP, z TIMESTAMP_NTZ,
      l ARRAY<STRUCT<p: INT>>, m MAP<STRING, INT>, n STRUCT<x: INT, y: STRING>) PARTITIONED BY (j, k);
    INSERT INTO t VALUES (1, 9007199254740993, -2.25, 123456789012345678901.567, true, DATE'1969-12-31',
      TIMESTAMP'2026-01-05 09:30:15.123456', TIMESTAMP_NTZ'2026-02-01 00:00:00', array(named_struct('p', 1)),
      map('k', 1), named_struct('x', 1, 'y', 'z'));
    INSERT INTO t (a) VALUES (4);
    """
    agree_at_each_version(folder, script, range(3))


def deletion_vectors(folder):
    create = """CREATE TABLE t (id INT, k STRING)
      TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '4');"""
    table = agree_at_each_version(folder, create + CHANGES + "REORG TABLE t APPLY (PURGE);", range(7))
    assert list(table.glob("deletion_vector_*.bin"))


def change_feed(folder):
    create = "CREATE TABLE t (id INT, k STRING) PARTITIONED BY (k) TBLPROPERTIES (delta.enableChangeDataFeed = true);"
    script = create + CHANGES + "DELETE FROM t WHERE k = 'c';"
    table = agree_at_each_version(folder, script, range(7))
    columns = ["id", "k", "_change_type", "_commit_version"]
    ours = lab_rows(lab(f"{script} SELECT {', '.join(columns)} FROM table_changes('t', 0)")[-1])
    theirs = arrow_rows(pa.table(DeltaTable(table).load_cdf(starting_version=0)).select(columns))
    assert theirs == ours and len(ours) == 14


def column_mapping(folder):
    create = "CREATE TABLE t (id INT, k STRING) TBLPROPERTIES ('delta.columnMapping.mode' = 'name');"
    rest = """ALTER TABLE t RENAME COLUMN k TO `the key`; ALTER TABLE t ADD COLUMNS (k STRING);
      INSERT INTO t VALUES (8, 'x', 'y'); ALTER TABLE t DROP COLUMN `the key`;"""
    agree_at_each_version(folder, create + CHANGES + rest, range(10))


def appended_by_deltalake(folder):
    table = agree_at_each_version(folder / "first", "CREATE TABLE t (id INT, k STRING) PARTITIONED BY (k);" + CHANGES, [5])
    write_deltalake(table, pa.table({"id": pa.array([20, 21], pa.int32()), "k": ["a", "p q"]}), mode="append")
    DeltaTable(table).create_checkpoint()
    script = """CREATE TABLE t LOCATION '/data/t'; SELECT * FROM t;
      DELETE FROM t WHERE id = 20; INSERT INTO t VALUES (22, 'p q'); OPTIMIZE t; SELECT * FROM t;"""
    replies = lab(script, "--mount", f"{table}=/data/t", "--export", str(folder / "second"))
    assert lab_rows(replies[1]) == package_rows(table) and {"id": 21, "k": "p q"} in package_rows(table)
    assert lab_rows(replies[-1]) == package_rows(folder / "second" / "data" / "t")


def compressed_by_deltalake(folder):
    for number, codec in enumerate(["UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"]):
        rows = pa.table({"id": [number], "codec": [codec]})
        write_deltalake(folder, rows, mode="append", writer_properties=WriterProperties(compression=codec))
    reply = lab("SELECT * FROM delta.`/t`", "--mount", f"{folder}=/t")[0]
    assert lab_rows(reply) == package_rows(folder) and len(reply["rows"]) == 5


with tempfile.TemporaryDirectory() as scratch:
    globals()[CASE](Path(scratch))
print(f"{CASE}: the lab and deltalake agree")
