"""Checks the lab's Iceberg tables against pyiceberg, through exported files.

usage: with_pyiceberg.py DELTALAB
"""

import tempfile
from pathlib import Path

from lab_command import lab, plain
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.serializers import FromInputFile
from pyiceberg.table import StaticTable

HISTORY = """
CREATE TABLE t (
  id BIGINT NOT NULL, word STRING, small TINYINT, price DECIMAL(9, 2), ratio DOUBLE, paid BOOLEAN, day DATE,
  at TIMESTAMP, local TIMESTAMP_NTZ, tags ARRAY<STRING>, counts MAP<STRING, INT>, place STRUCT<x: INT, ys: ARRAY<INT>>
) USING iceberg LOCATION 's3a://lake/t';
INSERT INTO t SELECT id, 'w' || id, 1, id / 4, id / 2, id > 2, DATE'2026-01-01', now(), '2026-02-03 04:05:06.789',
  array('a', NULL), map('k', 1), named_struct('x', 1, 'ys', array(2)) FROM range(6);
INSERT INTO t (id) VALUES (10), (11);
INSERT INTO t (id, word) VALUES (12, 'kept');
DELETE FROM t WHERE id = 3;
%begin lost INSERT INTO t (id) VALUES (99)
%crash lost
%advance 6 days
UPDATE t SET word = 'new' WHERE id = 10;
%begin late INSERT INTO t (id) VALUES (20)
DELETE FROM t WHERE id = 12;
%commit late
TRUNCATE TABLE t;
INSERT INTO t (id) VALUES (30);
INSERT OVERWRITE t (id) VALUES (40);
"""
EXPIRE = "CALL system.expire_snapshots('t');"
ORPHANS = "CALL DELETE_ORPHAN_FILES('DEFAULT', 'T', delete_files => true);"


class Exported(PyArrowFileIO):
    """Iceberg's files name each other by whole URIs, so this finds the bucket in the exported folder."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.opened = folder, set()

    def new_input(self, location):
        path = self.folder / location.removeprefix("s3a://")
        self.opened.add(path)
        return super().new_input(str(path))


def check(script, snapshots, orphans):
    with tempfile.TemporaryDirectory() as folder:
        ids = [row[0] for row in lab(f"{script} SELECT snapshot_id FROM t.snapshots", "--export", folder)[-1]["rows"]]
        reads = "".join(f"SELECT * FROM t VERSION AS OF {snapshot} ORDER BY id;" for snapshot in ids)
        io = Exported(Path(folder))
        newest = f"s3a://lake/t/metadata/{max(io.folder.glob('lake/t/metadata/*.json')).name}"
        table = StaticTable(("t",), FromInputFile.table_metadata(io.new_input(newest)), newest, io, catalog=None)
        assert [snapshot.snapshot_id for snapshot in table.snapshots()] == ids and len(ids) == snapshots
        assert table.current_snapshot().snapshot_id == ids[-1]

        for snapshot, reply in zip(table.snapshots(), lab(script + reads)[-len(ids) :], strict=True):
            rows = table.scan(snapshot_id=snapshot.snapshot_id).to_arrow().to_pylist(maps_as_pydicts="strict")
            rows = sorted(([plain(row[column]) for column in reply["columns"]] for row in rows), key=lambda row: row[0])
            assert rows == reply["rows"], (rows, reply["rows"])
            assert int(snapshot.summary["total-records"]) == len(rows)
            for manifest in snapshot.manifests(io):
                manifest.fetch_manifest_entry(io)
            io.new_input(snapshot.manifest_list)
        for earlier in table.metadata.metadata_log:
            FromInputFile.table_metadata(io.new_input(earlier.metadata_file))

        # What pyiceberg never had a reason to open is an orphan.
        unopened = {path for path in io.folder.rglob("*") if path.is_file()} - io.opened
        assert len(unopened) == orphans, unopened


check(HISTORY, snapshots=10, orphans=3)
check(HISTORY + EXPIRE, snapshots=6, orphans=3)
check(HISTORY + ORPHANS, snapshots=10, orphans=0)
check(HISTORY + EXPIRE + ORPHANS, snapshots=6, orphans=0)
print("The lab and pyiceberg agree.")
