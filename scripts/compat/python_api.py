"""Lists what code that was written against one copy of the lab's Python packages would miss in another.

usage: python_api.py RELEASED_FOLDER CURRENT_FOLDER

The packages are imported, since many of their functions are made at run time.
"""

import importlib
import inspect
import multiprocessing
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from inspect import Parameter
from pathlib import Path
from types import ModuleType

BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
#: Python adds these to a class, and no caller relies on them. The lab's `__getattr__` may only say what it lacks.
MACHINERY = {
    "__annotations__", "__annotate_func__", "__annotations_cache__", "__dict__", "__doc__", "__firstlineno__",
    "__getattr__", "__module__", "__static_attributes__", "__weakref__",
}  # fmt: skip


@dataclass(frozen=True)
class Item:
    #: Each default is held as its `repr`. `None` if the item cannot be called.
    parameters: list[Parameter] | None
    #: The names of a class's public ancestors, which an `except` or an `isinstance` may rely on.
    bases: frozenset[str] = frozenset()


def is_public(name: str) -> bool:
    return not name.startswith("_") and name != "TYPE_CHECKING"


def is_ours(value: object, folder: Path) -> bool:
    module = value if isinstance(value, ModuleType) else inspect.getmodule(value)
    return module is None or Path(vars(module).get("__file__") or "/").is_relative_to(folder)


def describe(value: object) -> Item:
    ancestors = value.__mro__[1:] if isinstance(value, type) else ()
    bases = frozenset(base.__name__ for base in ancestors if is_public(base.__name__) and is_public(base.__module__))
    try:
        found = inspect.signature(value).parameters.values() if callable(value) else None
    except ValueError:
        # A class that is built in, such as an exception, states no signature.
        found = None
    if found is None:
        return Item(None, bases)
    defaults = [it.default if it.default is it.empty else repr(it.default) for it in found]
    return Item([Parameter(it.name, it.kind, default=default) for it, default in zip(found, defaults)], bases)


def members(name: str, owner: type, folder: Path) -> Iterator[tuple[str, Item]]:
    for base in reversed([base for base in owner.__mro__ if is_ours(base, folder)]):
        for member in [*vars(base), *inspect.get_annotations(base)]:
            if is_public(member) or (member.endswith("__") and member not in MACHINERY):
                yield f"{name}.{member}", describe(getattr(owner, member, None))


def public_api(folder: Path) -> dict[str, Item]:
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(folder))
    api: dict[str, Item] = {}
    for path in sorted(folder.rglob("*.py")):
        parts = [part for part in path.relative_to(folder).with_suffix("").parts if part != "__init__"]
        if not all(map(is_public, parts)):
            continue
        module = importlib.import_module(".".join(parts))
        api[module.__name__] = Item(None)
        for name, value in vars(module).items():
            if is_public(name) and is_offered(module, name, value, folder):
                api[f"{module.__name__}.{name}"] = describe(value)
                if isinstance(value, type):
                    api.update(members(f"{module.__name__}.{name}", value, folder))
    return api


def is_offered(module: ModuleType, name: str, value: object, folder: Path) -> bool:
    """Whether a module means its users to have a name, which it may only have imported for its own use."""
    if name in vars(module).get("__all__", ()):
        return True
    home = getattr(value, "__module__", module.__name__)
    if isinstance(value, ModuleType) or not is_ours(value, folder):
        return False
    return home == module.__name__ or "__path__" in vars(module) or not callable(value)


def signature_breaks(before: list[Parameter], after: list[Parameter]) -> Iterator[str]:
    kinds = {it.kind for it in after}
    positional = [it for it in after if it.kind in BY_POSITION]
    named = {it.name: it for it in after if it.kind in BY_NAME}
    matched: set[str] = set()
    for at, old in enumerate(before):
        if old.kind in VARIADIC:
            if old.kind not in kinds:
                yield f"no longer takes {old}"
            continue
        by_position = positional[at] if old.kind in BY_POSITION and at < len(positional) else None
        new = named.get(old.name) if old.kind in BY_NAME else by_position
        if new is None:
            needed = {Parameter.VAR_POSITIONAL} if old.kind in BY_POSITION else set()
            if not kinds >= needed | ({Parameter.VAR_KEYWORD} if old.kind in BY_NAME else set()):
                yield f"no longer takes {old.name}"
            continue
        matched.add(new.name)
        if old.kind in BY_POSITION and new is not by_position:
            yield f"no longer takes {old.name} in place {at + 1}"
        if old.default is not old.empty and new.default != old.default:
            yield f"no longer has the default {old.name}={old.default}"
    took_any = any(it.kind == Parameter.VAR_POSITIONAL for it in before)
    for new in after:
        is_required = new.default is new.empty and new.kind not in VARIADIC
        if is_required and new.name not in matched and not (took_any and new.kind in BY_POSITION):
            yield f"now requires {new.name}"


def breaks(before: dict[str, Item], after: dict[str, Item]) -> Iterator[str]:
    for name, old in before.items():
        new = after.get(name)
        if new is None:
            yield f"{name} is gone"
            continue
        yield from (f"{name} is no longer a {base}" for base in sorted(old.bases - new.bases))
        if (old.parameters is None) != (new.parameters is None) and not old.bases:
            yield f"{name} can {'now' if old.parameters is None else 'no longer'} be called"
        elif old.parameters is not None and new.parameters is not None:
            yield from (f"{name} {fault}" for fault in signature_breaks(old.parameters, new.parameters))


def main() -> int:
    folders = [Path(folder).resolve() for folder in sys.argv[1:]]
    # Both copies have the same names, so each is imported in a process of its own.
    with multiprocessing.get_context("spawn").Pool(maxtasksperchild=1) as pool:
        before, after = pool.map(public_api, folders, chunksize=1)
    found = list(breaks(before, after))
    print(*found, f"{len(before)} public names compared, {len(found)} broken", sep="\n")
    return 1 if found or not before else 0


if __name__ == "__main__":
    sys.exit(main())
