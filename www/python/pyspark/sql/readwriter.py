"""`spark.read`, `df.write` and `df.writeTo`."""

from ._options import place
from ._reader import DataFrameReader
from ._writer import DataFrameWriter, DataFrameWriterV2

__all__ = ["DataFrameReader", "DataFrameWriter", "DataFrameWriterV2", "place"]
