"""Sessions, DataFrames and columns."""

from typing import NoReturn

from _deltalab.lacks import missing_in_module

from . import functions, types, utils
from .catalog import Catalog
from .column import Column
from .dataframe import DataFrame, DataFrameNaFunctions, DataFrameStatFunctions
from .group import GroupedData
from .readwriter import DataFrameReader, DataFrameWriter, DataFrameWriterV2
from .session import SparkSession
from .types import Row
from .udf import UDFRegistration
from .window import Window, WindowSpec

__all__ = [
    "Catalog",
    "Column",
    "DataFrame",
    "DataFrameNaFunctions",
    "DataFrameReader",
    "DataFrameStatFunctions",
    "DataFrameWriter",
    "DataFrameWriterV2",
    "GroupedData",
    "Row",
    "SparkSession",
    "UDFRegistration",
    "Window",
    "WindowSpec",
    "functions",
    "types",
    "utils",
]


def __getattr__(name: str) -> NoReturn:
    missing_in_module(globals(), name)
