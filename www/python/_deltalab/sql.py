"""Python values and names, spelled in Spark's SQL."""

import datetime
import decimal
import math


def name(text: str) -> str:
    return "`" + text.replace("`", "``") + "`"


def string(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def literal(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool() | int():
            return str(value).lower()
        case float():
            spelled = repr(float(value))
            return f"{spelled}D" if math.isfinite(value) else f"CAST('{spelled}' AS DOUBLE)"
        case decimal.Decimal():
            return f"{value:f}BD"
        case str():
            return string(value)
        case bytes() | bytearray():
            return f"X'{value.hex()}'"
        case datetime.datetime():
            # A naive time is in Python's own zone, which is UTC, and not in the session's.
            return f"TIMESTAMP '{value.isoformat(' ')}{'' if value.tzinfo else 'Z'}'"
        case datetime.date():
            return f"DATE '{value.isoformat()}'"
        case datetime.timedelta():
            sign, size = "-" * (value.days < 0), abs(value)
            clock = datetime.timedelta(seconds=size.seconds, microseconds=size.microseconds)
            return f"INTERVAL '{sign}{size.days} {clock}' DAY TO SECOND"
        case list():
            return f"array({', '.join(map(literal, value))})"
    raise TypeError(f"A {type(value).__name__} cannot be a value in SQL.")
