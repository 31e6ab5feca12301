"""How the packages say that the lab lacks something, by name."""

import difflib
from typing import TYPE_CHECKING, NoReturn


class UnsupportedInLab(NotImplementedError):
    """The real package may have this, and the lab does not."""


class _UnsupportedAttribute(UnsupportedInLab, AttributeError):
    """Also an `AttributeError`, so that `hasattr` says no."""


_UnsupportedAttribute.__name__ = _UnsupportedAttribute.__qualname__ = UnsupportedInLab.__name__


def lacks(what: str) -> UnsupportedInLab:
    return UnsupportedInLab(f"The lab lacks {what}.")


def refuse_given(function: str, **arguments: object) -> None:
    """Refuses each argument that was given a value."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            raise lacks(f"the argument `{name}` of {function}")


def _describe(owner: str, name: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(name, [it for it in known if not it.startswith("_")], n=1, cutoff=0.75)
    return f"The lab lacks {owner}.{name}." + "".join(f" Did you mean {it}?" for it in nearest)


def missing_attribute(owner: object, name: str) -> AttributeError:
    return _UnsupportedAttribute(_describe(type(owner).__name__, name, dir(type(owner))))


def missing_in_module(names: dict[str, object], name: str) -> NoReturn:
    """For a module's `__getattr__`. An import would hide the words of an `AttributeError`."""
    if name.startswith("_"):
        raise AttributeError(name)
    raise UnsupportedInLab(_describe(str(names["__name__"]), name, list(names)))


class Partial:
    """A class of which the lab has only a part."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            raise missing_attribute(self, name)
