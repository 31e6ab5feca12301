"""The `deltalake` package's interface, on the lab's engine."""

from typing import NoReturn

from _deltalab.lacks import missing_in_module

from . import exceptions
from .options import CommitProperties, PostCommitHookProperties, TableFeatures, WriterProperties
from .query import QueryBuilder
from .schema import DataType, Field, Schema
from .table import DeltaTable, Metadata
from .writer import convert_to_deltalake, write_deltalake

#: The release whose behaviour this follows.
__version__ = "1.7.0"

__all__ = [
    "CommitProperties",
    "DataType",
    "DeltaTable",
    "Field",
    "Metadata",
    "PostCommitHookProperties",
    "QueryBuilder",
    "Schema",
    "TableFeatures",
    "WriterProperties",
    "convert_to_deltalake",
    "exceptions",
    "write_deltalake",
]


def __getattr__(name: str) -> NoReturn:
    missing_in_module(globals(), name)
