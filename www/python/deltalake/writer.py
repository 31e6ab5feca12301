"""Writing rows to a table, and making a table of rows or of Parquet files."""

import os
from collections.abc import Mapping
from typing import Any, Literal

from _deltalab import arrow
from _deltalab.lacks import lacks
from _deltalab.paths import lab_path

from . import _sql
from ._engine import request
from .options import CommitProperties, PostCommitHookProperties, WriterProperties, commit_options
from .schema import Schema
from .table import DeltaTable, Mode, describe_save


def write_deltalake(
    table_or_uri: str | os.PathLike[str] | DeltaTable,
    data: Any,
    *,
    partition_by: list[str] | str | None = None,
    mode: Mode = "error",
    name: str | None = None,
    description: str | None = None,
    configuration: Mapping[str, str | None] | None = None,
    schema_mode: Literal["merge", "overwrite"] | None = None,
    storage_options: dict[str, str] | None = None,
    predicate: str | None = None,
    target_file_size: int | None = None,
    writer_properties: WriterProperties | None = None,
    commit_properties: CommitProperties | None = None,
    post_commithook_properties: PostCommitHookProperties | None = None,
) -> None:
    """Writes `data`, which is anything with the Arrow stream interface, as one commit.

    `name`, `description` and `configuration` count only when the write creates the table. With `mode="overwrite"`, a
    `predicate` limits which rows are replaced. The lab's storage needs no `storage_options`.
    """
    save = describe_save(mode, partition_by, name, description, configuration, schema_mode)
    call = {"write": {"save": save | {"predicate": _sql.condition(predicate)}, "checks_keys": True}}
    commit = commit_options(commit_properties, post_commithook_properties, writer_properties, target_file_size)
    if isinstance(table_or_uri, DeltaTable):
        table_or_uri._change(call, commit, arrow.encode(data))
    else:
        request(call, lab_path(table_or_uri), commit=commit, content=arrow.encode(data))


def convert_to_deltalake(
    uri: str | os.PathLike[str],
    mode: Literal["error", "ignore"] = "error",
    partition_by: Schema | None = None,
    partition_strategy: Literal["hive", "directory"] | None = None,
    name: str | None = None,
    description: str | None = None,
    configuration: Mapping[str, str | None] | None = None,
    storage_options: dict[str, str] | None = None,
    *,
    collect_stats: bool = True,
    commit_properties: CommitProperties | None = None,
    post_commithook_properties: PostCommitHookProperties | None = None,
) -> None:
    """Gives a folder of Parquet files a log. No file is rewritten."""
    if partition_strategy not in ("hive", "directory") and (partition_by is not None or partition_strategy):
        raise ValueError("Say how the folders are named: partition_strategy='hive' is for names such as year=2026.")
    if partition_strategy == "directory":
        raise lacks("convert_to_deltalake's partition_strategy 'directory'")
    if mode == "ignore" and DeltaTable.is_deltatable(uri):
        return
    convert = {
        "save": describe_save("error", None, name, description, configuration),
        "partitions": (Schema([]) if partition_by is None else partition_by).spelled(),
        "collects_stats": collect_stats,
    }
    request({"convert": convert}, lab_path(uri), commit=commit_options(commit_properties, post_commithook_properties))
