"""Structured Streaming, on the lab's clock."""

from typing import NoReturn

from _deltalab.lacks import missing_in_module

from ...errors import StreamingQueryException
from ._reader import DataStreamReader
from ._writer import DataStreamWriter
from .query import StreamingQuery, StreamingQueryManager

__all__ = ["DataStreamReader", "DataStreamWriter", "StreamingQuery", "StreamingQueryException", "StreamingQueryManager"]


def __getattr__(name: str) -> NoReturn:
    missing_in_module(globals(), name)
