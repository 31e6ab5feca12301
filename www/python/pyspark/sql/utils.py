"""Where older tutorials import the exceptions from."""

from ..errors import AnalysisException, IllegalArgumentException, ParseException, PythonException

__all__ = ["AnalysisException", "IllegalArgumentException", "ParseException", "PythonException"]
