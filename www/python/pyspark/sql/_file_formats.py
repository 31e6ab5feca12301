"""How a DataFrame's rows become the lines of CSV, JSON or text files."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from _deltalab.lacks import lacks

from ..errors import AnalysisException
from . import types
from .column import Column, call
from .types import StructField

if TYPE_CHECKING:
    from .dataframe import DataFrame

#: The options that each format heeds.
OPTIONS = {
    "parquet": "",
    "csv": "compression lineSep header sep quote escape quoteAll nullValue emptyValue dateFormat timestampFormat "
    "timestampNTZFormat ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace",
    "json": "compression lineSep",
    "text": "compression lineSep",
}
_TIME_PATTERNS = {
    types.DateType: ("dateformat", "yyyy-MM-dd"),
    types.TimestampType: ("timestampformat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"),
    types.TimestampNTZType: ("timestampntzformat", "yyyy-MM-dd'T'HH:mm:ss.SSS"),
}

Flag = Callable[[str, bool], bool]


def as_text(
    frame: "DataFrame", format: str, partition_by: list[str], options: dict[str, str], flag: Flag
) -> tuple["DataFrame", dict[str, Any]]:
    """A DataFrame of strings and of the partition columns, and how the engine is to lay those out."""
    compression = options.get("compression", "none").lower()
    if compression not in ("none", "uncompressed", "gzip"):
        raise lacks(f"the compression {compression}")
    pairs = list(zip(frame._columns(), frame.schema, strict=True))
    keys = [column for column, field in pairs if field.name.lower() in map(str.lower, partition_by)]
    stored = [(column, field) for column, field in pairs if field.name.lower() not in map(str.lower, partition_by)]
    extension = {"text": "txt"}.get(format, format) + ".gz" * (compression == "gzip")
    layout = {"extension": extension, "line_end": options.get("linesep", "\n"), "is_gzip": compression == "gzip"}
    if format == "csv":
        texts = [_csv_value(column, field, options, flag).alias(field.name) for column, field in stored]
        return frame.select(*texts, *keys), layout | {"csv": _csv(options, flag)}
    if format == "json":
        return frame.select(
            call("to_json", call("struct", *(column for column, _ in stored))).alias("_line"), *keys
        ), layout
    if [field.dataType for _, field in stored] != [types.StringType()]:
        raise AnalysisException(
            "A text file takes exactly one column, of strings.", "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"
        )
    return frame, layout


def _csv(options: dict[str, str], flag: Flag) -> dict[str, Any]:
    return {
        "has_header": flag("header", False),
        "separator": options.get("sep", ",").replace("\\t", "\t"),
        "quote": options.get("quote", '"').replace("\0", ""),
        "escape": options.get("escape") or "\\",
        "quotes_all": flag("quoteAll", False),
        "null": options.get("nullvalue", ""),
        "empty": options.get("emptyvalue", '""'),
    }


def _csv_value(column: Column, field: StructField, options: dict[str, str], flag: Flag) -> Column:
    kind = field.dataType
    if not isinstance(kind, types.AtomicType) or isinstance(kind, types.VariantType):
        message = f"CSV cannot hold {field.name}, which is {kind.simpleString()}. Turn it into text, as with to_json."
        raise AnalysisException(message, "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE")
    if type(kind) in _TIME_PATTERNS:
        return call("date_format", column, options.get(*_TIME_PATTERNS[type(kind)]))
    text = column.cast("string")
    for side, function in [("Leading", "ltrim"), ("Trailing", "rtrim")]:
        if flag(f"ignore{side}WhiteSpace", True):
            text = call(function, text)
    return text
