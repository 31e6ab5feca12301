"""A version's data files as a pyarrow dataset. pyarrow reads them itself, and only when it is asked for rows."""

import functools
import importlib
import operator
import posixpath
from typing import TYPE_CHECKING, Any

from _deltalab.imports import Untranslated
from _deltalab.mirror import mirror

from .exceptions import DeltaProtocolError

if TYPE_CHECKING:
    from .table import DeltaTable

#: The reader features that change nothing in how a file's rows are read.
_HARMLESS = {"timestampNtz", "variantType", "variantType-preview", "v2Checkpoint"}


def check_readable(table: "DeltaTable") -> None:
    needed = set(table.protocol().reader_features or []) - _HARMLESS
    if table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none":
        needed.add("columnMapping")
    if needed:
        raise DeltaProtocolError(
            f"pyarrow reads plain Parquet files, and this table also needs {', '.join(sorted(needed))}."
            " Use scan(), or to_pyarrow_table(engine='datafusion')."
        )


def schema_of(table: "DeltaTable", is_large: bool) -> Any:
    pyarrow = importlib.import_module("pyarrow")

    def enlarge(field: Any) -> Any:
        kind = field.type
        if pyarrow.types.is_struct(kind):
            return field.with_type(pyarrow.struct(map(enlarge, kind)))
        if pyarrow.types.is_map(kind):
            return field.with_type(pyarrow.map_(enlarge(kind.key_field), enlarge(kind.item_field)))
        if pyarrow.types.is_list(kind):
            return field.with_type(pyarrow.large_list(enlarge(kind.value_field)))
        plain = {pyarrow.string(): pyarrow.large_string(), pyarrow.binary(): pyarrow.large_binary()}
        return field.with_type(plain.get(kind, kind))

    schema = pyarrow.schema(table.schema().to_arrow())
    return pyarrow.schema(map(enlarge, schema)) if is_large else schema


def build(table: "DeltaTable", wanted: set[str], schema: Any, read_options: Any) -> Any:
    """`wanted` has the paths of the files to take."""
    pyarrow, dataset, fs = (importlib.import_module(f"pyarrow{it}") for it in ("", ".dataset", ".fs"))
    # A shallow clone's files are outside its folder.
    folder = table._path if all(path.startswith(f"{table._path}/") for path in wanted) else "/"
    filesystem = fs.SubTreeFileSystem(mirror.root + folder, fs.LocalFileSystem())
    parquet = dataset.ParquetFileFormat(read_options=read_options)
    fragments = []
    for file, logged in zip(table._files(None), pyarrow.table(table.get_add_actions(True)).to_pylist(), strict=True):
        if file["path"] in wanted:
            known = functools.reduce(operator.and_, _facts(dataset, logged, schema), dataset.scalar(True))
            path = Untranslated(posixpath.relpath(file["path"], folder))
            fragments.append(parquet.make_fragment(path, filesystem, known))
    return dataset.FileSystemDataset(fragments, schema, parquet, filesystem)


def _facts(dataset: Any, logged: dict[str, Any], schema: Any) -> list[Any]:
    """What the log says of every row in a file. It supplies the partition columns, and lets a filter skip the file."""
    pyarrow, facts = importlib.import_module("pyarrow"), []
    for field in schema:
        column = dataset.field(field.name)
        if (key := f"partition.{field.name}") in logged:
            facts.append(column.is_null() if logged[key] is None else column == pyarrow.scalar(logged[key], field.type))
        elif logged.get(f"null_count.{field.name}") == 0 and pyarrow.types.is_integer(field.type):
            # Bounds of other types may be rounded or cut short.
            low, high = (logged.get(f"{end}.{field.name}") for end in ("min", "max"))
            facts += [] if low is None or high is None else [column >= low, column <= high]
    return facts
