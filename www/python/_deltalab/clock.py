"""Puts `datetime` and `time` on the lab's clock."""

import datetime
import gc
import sys
import time
from typing import Any

from . import engine
from .mirror import call, serve_streams


def read() -> int:
    """Milliseconds since 1970. Reading takes one, so that a time noted between two writes falls between them."""
    engine.link.now += 1
    return engine.link.now - 1


def advance(by: str) -> None:
    try:
        call({"advance": {"by": by}})
    except engine.EngineError as error:
        raise ValueError(str(error).replace("This command is written: %advance", "Write the time as in:")) from None
    serve_streams()


def _seconds() -> float:
    return read() / 1000


def _sleep(seconds: float, /) -> None:
    advance(f"{float(seconds)} seconds")


def _now(cls: type[datetime.datetime], tz: datetime.tzinfo | None = None) -> datetime.datetime:
    moment = cls.fromtimestamp(_seconds(), tz or datetime.UTC)
    return moment if tz else moment.replace(tzinfo=None)


def _add_class_methods(built_in: type, **methods: Any) -> None:
    """A subclass would not do: pandas and pyarrow need `datetime` to be the type that they were compiled against."""
    (attributes,) = gc.get_referents(vars(built_in))
    attributes.update({name: classmethod(method) for name, method in methods.items()})
    vars(sys).get("_clear_internal_caches", vars(sys).get("_clear_type_cache", tuple))()


def install() -> None:
    gmtime, strftime, ctime = time.gmtime, time.strftime, time.ctime

    def broken_down(seconds: float | None = None) -> time.struct_time:
        return gmtime(_seconds() if seconds is None else seconds)

    vars(time).update(
        time=_seconds,
        time_ns=lambda: read() * 1_000_000,
        sleep=_sleep,
        gmtime=broken_down,
        localtime=broken_down,
        strftime=lambda layout, moment=None: strftime(layout, moment or broken_down()),
        ctime=lambda seconds=None: ctime(_seconds() if seconds is None else seconds),
    )
    _add_class_methods(datetime.datetime, now=_now, utcnow=_now)
    _add_class_methods(datetime.date, today=lambda cls: cls.fromtimestamp(_seconds()))
