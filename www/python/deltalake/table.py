"""`DeltaTable`: one version of a table, and all that can be done from there."""

import datetime
import importlib
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from arro3.core import DataType, RecordBatchReader, Table

from _deltalab import arrow, sql
from _deltalab.lacks import Partial, refuse_given
from _deltalab.paths import lab_path

from . import _dataset, _sql
from ._engine import Reply, request
from .alter import TableAlterer
from .exceptions import DeltaError
from .merge import TableMerger
from .optimize import TableOptimizer
from .options import CommitProperties, PostCommitHookProperties, WriterProperties, commit_options
from .schema import Schema

Mode = Literal["error", "append", "overwrite", "ignore"]


@dataclass(repr=False)
class Metadata:
    id: str
    name: str | None
    description: str | None
    partition_columns: list[str]
    created_time: int | None
    configuration: dict[str, str]

    def __repr__(self) -> str:
        return f"Metadata({', '.join(f'{key}: {value}' for key, value in vars(self).items())})"


class ProtocolVersions(NamedTuple):
    min_reader_version: int
    min_writer_version: int
    writer_features: list[str] | None
    reader_features: list[str] | None


class History(list[dict[str, Any]]):
    """Commits, newest first. The package gave a list up to 1.6 and an iterator from 1.7, and this is both."""

    _taken = 0

    def __next__(self) -> dict[str, Any]:
        if self._taken >= len(self):
            raise StopIteration
        self._taken += 1
        return self[self._taken - 1]

    def __iter__(self) -> Any:
        return iter(self[self._taken :])


class DeltaTable(Partial):
    """It stays at the version that it loaded, until it makes a commit itself or is told to move."""

    def __init__(
        self,
        table_uri: str | os.PathLike[str],
        version: int | None = None,
        storage_options: dict[str, str] | None = None,
        without_files: bool = False,
        log_buffer_size: int | None = None,
        skip_stats: bool = False,
    ) -> None:
        refuse_given("DeltaTable", without_files=without_files, skip_stats=skip_stats)
        self._path = lab_path(table_uri)
        scheme = re.match(r"(?!file)\w+:/(?=/)", os.fspath(table_uri))
        #: What comes before a path in storage to make it a URL of the kind that the caller used.
        self._scheme = scheme[0] if scheme else ""
        self._load(version)

    def __repr__(self) -> str:
        return "DeltaTable()"

    @staticmethod
    def is_deltatable(table_uri: str | os.PathLike[str], storage_options: dict[str, str] | None = None) -> bool:
        return bool(request({"exists": {}}, lab_path(table_uri)).result)

    @classmethod
    def create(
        cls,
        table_uri: str | os.PathLike[str],
        schema: Any,
        mode: Mode = "error",
        partition_by: list[str] | str | None = None,
        name: str | None = None,
        description: str | None = None,
        configuration: Mapping[str, str | None] | None = None,
        storage_options: dict[str, str] | None = None,
        *,
        commit_properties: CommitProperties | None = None,
        post_commithook_properties: PostCommitHookProperties | None = None,
        raise_if_key_not_exists: bool = True,
    ) -> Self:
        """Makes a table with columns and no rows."""
        write = {
            "save": describe_save(mode, partition_by, name, description, configuration),
            "schema": (schema if isinstance(schema, Schema) else Schema.from_arrow(schema)).spelled(),
            "checks_keys": raise_if_key_not_exists,
        }
        commit = commit_options(commit_properties, post_commithook_properties)
        request({"write": write}, lab_path(table_uri), commit=commit)
        return cls(table_uri)

    @property
    def table_uri(self) -> str:
        return f"{self._scheme or 'file://'}{self._path}/"

    @property
    def optimize(self) -> TableOptimizer:
        return TableOptimizer(self)

    @property
    def alter(self) -> TableAlterer:
        return TableAlterer(self)

    def version(self) -> int:
        return self._version

    def schema(self) -> Schema:
        return Schema.from_json(self._metadata["schemaString"])

    def metadata(self) -> Metadata:
        keys = ("id", "name", "description", "partitionColumns", "createdTime", "configuration")
        return Metadata(*(self._metadata.get(key) for key in keys))

    def protocol(self) -> ProtocolVersions:
        keys = ("minReaderVersion", "minWriterVersion", "writerFeatures", "readerFeatures")
        return ProtocolVersions(*(self._protocol.get(key) for key in keys))

    def history(self, limit: int | None = None) -> History:
        return History(request({"history": {"limit": limit}}, self._path).result)

    def file_uris(
        self, partition_filters: _sql.Filters | None = None, *, file_pruning_predicate: str | _sql.Filters | None = None
    ) -> list[str]:
        """This version's data files, newest first. The folder may hold many more."""
        return [self._scheme + file["path"] for file in self._files(file_pruning_predicate or partition_filters)]

    def partitions(
        self, partition_filters: _sql.Filters | None = None, *, file_pruning_predicate: str | _sql.Filters | None = None
    ) -> list[dict[str, str]]:
        files = self._files(file_pruning_predicate or partition_filters)
        return [dict(values) for values in dict.fromkeys(tuple(file["partition"].items()) for file in files) if values]

    def count(self) -> int:
        """The number of rows, from the log's statistics. No data file is opened."""
        return sum(file["rows"] or 0 for file in self._files(None))

    def get_add_actions(self, flatten: bool = False) -> Table:
        """One row for each live file, with its size and statistics."""
        return arrow.with_named_zone(arrow.decode(self._ask({"add_actions": {"flatten": flatten}}).content))

    def load_as_version(self, version: int | str | datetime.datetime) -> None:
        """Moves to a version, or to the one that was current at a time."""
        self._load(version if isinstance(version, int) else self._version_at(_instant(version)))

    def update_incremental(self) -> None:
        """Moves to the latest version."""
        self._load(None)

    def scan(self, columns: list[str] | None = None, predicate: str | None = None) -> RecordBatchReader:
        return self._rows(columns, _sql.condition(predicate), Exception).to_reader()

    def load_cdf(
        self,
        starting_version: int = 0,
        ending_version: int | None = None,
        starting_timestamp: str | None = None,
        ending_timestamp: str | None = None,
        columns: list[str] | None = None,
        predicate: str | None = None,
        allow_out_of_range: bool = False,
    ) -> RecordBatchReader:
        """The rows that each commit inserted, deleted or updated. Partition columns come after the table's others."""
        if min(starting_version, ending_version or 0) < 0:
            raise OverflowError("A version is zero or more.")
        feed = {
            "versions": [starting_version, ending_version],
            "instants": [time and _instant(time) for time in (starting_timestamp, ending_timestamp)],
            "predicate": _sql.condition(predicate),
            "allows_out_of_range": allow_out_of_range,
        }
        rows = arrow.decode(self._ask({"feed": feed}).content)
        *own, kind, version, time = rows.column_names
        for name, data_type in [(version, DataType.uint64()), (time, DataType.timestamp("ms"))]:
            at = rows.column_names.index(name)
            rows = rows.set_column(at, rows.field(at).with_type(data_type), rows.column(at).cast(data_type))
        if unknown := set(columns or []) - set(rows.column_names):
            raise DeltaError(f"The feed has no column {', '.join(sorted(unknown))}.")
        order = [*sorted(own, key=self._metadata["partitionColumns"].__contains__), kind, version, time]
        return arrow.with_named_zone(rows).select(columns or order).to_reader()

    def to_pyarrow_dataset(
        self,
        partitions: _sql.Filters | None = None,
        filesystem: object = None,
        parquet_read_options: Any = None,
        schema: Any = None,
        as_large_types: bool = False,
        file_pruning_predicate: str | _sql.Filters | None = None,
    ) -> Any:
        """This version's files. It reads them later, so a vacuum in between breaks it."""
        refuse_given("to_pyarrow_dataset", filesystem=filesystem)
        _dataset.check_readable(self)
        schema = schema or _dataset.schema_of(self, as_large_types)
        wanted = {file["path"] for file in self._files(file_pruning_predicate or partitions)}
        return _dataset.build(self, wanted, schema, parquet_read_options)

    def to_pyarrow_table(
        self,
        partitions: _sql.Filters | None = None,
        columns: list[str] | None = None,
        filesystem: object = None,
        filters: Any = None,
        engine: Literal["pyarrow", "datafusion"] = "pyarrow",
    ) -> Any:
        refuse_given("to_pyarrow_table", filesystem=filesystem)
        if engine not in ("pyarrow", "datafusion"):
            raise ValueError(f"The engine is 'pyarrow' or 'datafusion', not {engine!r}.")
        if engine == "pyarrow":
            _dataset.check_readable(self)
        pyarrow = importlib.import_module("pyarrow")
        is_expression = not isinstance(filters, str | list | tuple | None)
        conditions = filter(None, [_sql.condition(partitions), None if is_expression else _sql.condition(filters)])
        condition = " AND ".join(f"({each})" for each in conditions) or None
        table = pyarrow.table(self._rows(None, condition, FileNotFoundError if engine == "pyarrow" else Exception))
        table = table.filter(filters) if is_expression else table
        return table if columns is None else table.select(columns)

    def to_pandas(
        self,
        partitions: _sql.Filters | None = None,
        columns: list[str] | None = None,
        filesystem: object = None,
        filters: Any = None,
        types_mapper: Callable[[Any], Any] | None = None,
        engine: Literal["pyarrow", "datafusion"] = "pyarrow",
    ) -> Any:
        table = self.to_pyarrow_table(partitions, columns, filesystem, filters, engine)
        return table.to_pandas(types_mapper=types_mapper)

    def delete(
        self,
        predicate: str | None = None,
        writer_properties: WriterProperties | None = None,
        *,
        commit_properties: CommitProperties | None = None,
        post_commithook_properties: PostCommitHookProperties | None = None,
    ) -> dict[str, Any]:
        """Deletes the rows that meet `predicate`, or all of them. Their files stay until a vacuum."""
        commit = commit_options(commit_properties, post_commithook_properties, writer_properties)
        return self._change_rows(f"DELETE FROM {self._sql_name}", predicate, commit)

    def update(
        self,
        updates: dict[str, str] | None = None,
        new_values: dict[str, Any] | None = None,
        predicate: str | None = None,
        writer_properties: WriterProperties | None = None,
        error_on_type_mismatch: bool = True,
        *,
        commit_properties: CommitProperties | None = None,
        post_commithook_properties: PostCommitHookProperties | None = None,
    ) -> dict[str, Any]:
        """`updates` gives each column a SQL expression, and `new_values` gives it a Python value."""
        refuse_given("update", **{"error_on_type_mismatch=False": not error_on_type_mismatch})
        if updates is not None and new_values is None:
            if not all(isinstance(value, str) for value in updates.values()):
                raise TypeError("Each value in `updates` is SQL in a string. For Python values, use `new_values`.")
            changes = _sql.assignments(updates)
        elif new_values is not None and updates is None:
            changes = ", ".join(f"{_sql.column_name(key)} = {sql.literal(it)}" for key, it in new_values.items())
        else:
            raise ValueError("Give either `updates` or `new_values`, and not both.")
        commit = commit_options(commit_properties, post_commithook_properties, writer_properties)
        return self._change_rows(f"UPDATE {self._sql_name} SET {changes}", predicate, commit)

    def merge(
        self,
        source: Any,
        predicate: str,
        source_alias: str | None = None,
        target_alias: str | None = None,
        merge_schema: bool = False,
        error_on_type_mismatch: bool = True,
        writer_properties: WriterProperties | None = None,
        streamed_exec: bool = True,
        max_spill_size: int | None = None,
        max_temp_directory_size: int | None = None,
        *,
        commit_properties: CommitProperties | None = None,
        post_commithook_properties: PostCommitHookProperties | None = None,
    ) -> TableMerger:
        """Starts a merge. Add its clauses, and then call `execute()`."""
        refuse_given("merge", **{"error_on_type_mismatch=False": not error_on_type_mismatch})
        commit = commit_options(commit_properties, post_commithook_properties, writer_properties)
        aliases = (source_alias or "_source", target_alias or "_target")
        return TableMerger(self, Table.from_arrow(source), predicate, aliases, merge_schema, commit)

    def restore(
        self,
        target: int | str | datetime.datetime,
        *,
        ignore_missing_files: bool = False,
        protocol_downgrade_allowed: bool = False,
        commit_properties: CommitProperties | None = None,
        post_commithook_properties: PostCommitHookProperties | None = None,
    ) -> dict[str, Any]:
        """Makes a new commit that puts the table back as it was at a version or a time."""
        refuse_given("restore", protocol_downgrade_allowed=protocol_downgrade_allowed)
        instant = None if isinstance(target, int) else _instant(target)
        version = target if instant is None else self._version_at(instant)
        call = {"restore": {"version": version, "instant": instant, "ignore_missing_files": ignore_missing_files}}
        return dict(self._change(call, commit_options(commit_properties, post_commithook_properties)))

    def vacuum(
        self,
        retention_hours: int | None = None,
        dry_run: bool = True,
        enforce_retention_duration: bool = True,
        *,
        commit_properties: CommitProperties | None = None,
        post_commithook_properties: PostCommitHookProperties | None = None,
        full: bool = False,
        keep_versions: list[int] | None = None,
    ) -> list[str]:
        """Lists the files whose retention is over. It deletes them only with `dry_run=False`.

        It finds files that the log removed. With `full=True` it also finds those that no commit names.
        """
        if retention_hours is not None and retention_hours < 0:
            raise ValueError("A retention is zero hours or more.")
        vacuum = {
            "retention_hours": retention_hours,
            "dry_run": dry_run,
            "enforce_retention_duration": enforce_retention_duration,
            "full": full,
            "keep_versions": keep_versions or [],
        }
        return list(self._change({"vacuum": vacuum}, commit_options(commit_properties, post_commithook_properties)))

    def repair(
        self,
        dry_run: bool = False,
        *,
        commit_properties: CommitProperties | None = None,
        post_commithook_properties: PostCommitHookProperties | None = None,
    ) -> dict[str, Any]:
        """Makes the table forget the files that are missing from storage, and their rows."""
        commit = commit_options(commit_properties, post_commithook_properties)
        return dict(self._change({"repair": {"dry_run": dry_run}}, commit))

    def create_checkpoint(self) -> None:
        self._ask({"checkpoint": {}})

    def cleanup_metadata(self) -> None:
        """Deletes the commits that are past the log's retention and behind a checkpoint."""
        self._ask({"clean_log": {}})

    @property
    def _sql_name(self) -> str:
        return f"delta.{sql.name(self._path)}"

    def _load(self, version: int | None) -> None:
        if version is not None and version < 0:
            raise OverflowError("A version is zero or more.")
        reply = request({"load": {}}, self._path, version)
        self._version, self._path = reply.version, str(reply.result["root"])
        self._metadata: Any = reply.result["metadata"]
        self._protocol: Any = reply.result["protocol"]

    def _ask(self, call: dict[str, Any], unreadable: type[Exception] = DeltaError) -> Reply:
        return request(call, self._path, self._version, unreadable=unreadable)

    def _change(self, call: dict[str, Any], commit: dict[str, Any], content: bytes = b"") -> Any:
        reply = request(call, self._path, self._version, commit=commit, content=content)
        if reply.version != self._version:
            self._load(reply.version)
        return reply.result

    def _change_rows(self, statement: str, predicate: str | None, commit: dict[str, Any]) -> dict[str, Any]:
        where = "" if predicate is None else f" WHERE {_sql.translate(predicate)}"
        return dict(self._change({"change": {"statement": statement + where, "predicate": predicate}}, commit))

    def _files(self, predicate: str | _sql.Filters | None) -> list[dict[str, Any]]:
        return list(self._ask({"files": {"predicate": _sql.condition(predicate)}}).result)

    def _rows(self, columns: list[str] | None, condition: str | None, unreadable: type[Exception]) -> Table:
        rows = arrow.with_named_zone(arrow.decode(self._ask({"scan": {"predicate": condition}}, unreadable).content))
        return rows if columns is None else rows.select(columns)

    def _version_at(self, instant: int) -> int:
        return int(request({"version_at": {"instant": instant}}, self._path).result)


def describe_save(
    mode: str,
    partition_by: list[str] | str | None,
    name: str | None,
    description: str | None,
    configuration: Mapping[str, str | None] | None,
    schema_mode: str | None = None,
) -> dict[str, Any]:
    if mode.lower() not in ("error", "append", "overwrite", "ignore"):
        raise DeltaError(f"The mode is 'error', 'append', 'overwrite' or 'ignore', not {mode!r}.")
    if schema_mode not in (None, "merge", "overwrite"):
        raise DeltaError(f"The schema_mode is 'merge' or 'overwrite', not {schema_mode!r}.")
    return {
        "mode": mode.lower(),
        "schema_mode": schema_mode,
        "partition_by": [partition_by] if isinstance(partition_by, str) else partition_by,
        "name": name,
        "description": description,
        "properties": {key: value for key, value in (configuration or {}).items() if value is not None},
    }


def _instant(time: str | datetime.datetime) -> int:
    """Milliseconds since 1970. A `datetime` with no zone is in UTC, and a string must have one."""
    if isinstance(time, str):
        if not re.fullmatch(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)", time):
            raise ValueError(f"Write a time in full and with its zone, as in '2026-01-05T09:00:00Z', not {time!r}.")
        time = datetime.datetime.fromisoformat(time.upper())
    if not isinstance(time, datetime.datetime):
        raise TypeError("A version is an int, and a time is a datetime or a string.")
    since_1970 = time.replace(tzinfo=time.tzinfo or datetime.UTC) - datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
    return since_1970 // datetime.timedelta(milliseconds=1)
