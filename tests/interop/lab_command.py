"""Running the lab's command line, which is a script's first argument, and comparing with what it prints."""

import json
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from typing import Any


def lab(script: str, *options: str) -> list[dict[str, Any]]:
    """Runs a script that must succeed, and gives one reply for each statement."""
    command = [sys.argv[1], "run", "--json", *options, "-"]
    done = subprocess.run(command, input=script, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-600:] + done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def plain(value: Any) -> Any:
    """A value as the lab's JSON spells it."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ")
    if isinstance(value, (date, Decimal)):
        return str(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value
