"""Prints, as JSON, the names that the editor completes in Python. Each says where it is from."""

import ast
import json
import runpy
from collections import defaultdict
from pathlib import Path

PACKAGES = Path("www/python")
#: A class that only holds part of another.
SHOWN_AS = {"Frame": "DataFrame"}


def public_names() -> dict[str, dict[str, list[str]]]:
    """`members` may follow a dot, and `imported` may stand alone."""
    members: defaultdict[str, list[str]] = defaultdict(list)
    imported: defaultdict[str, list[str]] = defaultdict(list)
    for file in sorted(file for name in ("pyspark", "delta", "deltalake") for file in (PACKAGES / name).rglob("*.py")):
        package = file.relative_to(PACKAGES).parts[0]
        for node in ast.parse(file.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                owner = SHOWN_AS.get(node.name, node.name)
                imported[owner].append(package)
                for name in (name for part in node.body for name in defined_by(part)):
                    members[name].append(owner)
            elif file.name in ("functions.py", "writer.py"):
                for name in defined_by(node):
                    imported[name].append("function")
    for names in runpy.run_path(str(PACKAGES / "pyspark/sql/_signatures.py"))["SIGNATURES"].values():
        for name in names.split():
            imported[name.partition(":")[0]].append("function")
    return {"members": members, "imported": imported}


def defined_by(node: ast.stmt) -> list[str]:
    names = [node.name] if isinstance(node, ast.FunctionDef) else []
    if isinstance(node, ast.Assign):
        names = [it.id for target in node.targets for it in ast.walk(target) if isinstance(it, ast.Name)]
    return [name for name in names if not name.startswith("_")]


print(json.dumps(public_names(), separators=(",", ":")))
