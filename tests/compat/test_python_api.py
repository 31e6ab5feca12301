"""The comparison of Python packages finds each kind of break, and allows what breaks nothing."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts/compat/python_api.py"
RELEASED = """
class Failure(ValueError): pass
class Table:
    name: str
    def __len__(self): pass
    def vacuum(self, hours, dry_run=True, *, full=False): pass
def _make(): return lambda *columns: None
upper = _make()
"""


def compare(current):
    with tempfile.TemporaryDirectory() as folder:
        for side, source in [("released", RELEASED), ("current", current)]:
            Path(folder, side).mkdir()
            Path(folder, side, "pack.py").write_text(source)
        command = [sys.executable, SCRIPT, f"{folder}/released", f"{folder}/current"]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class Comparison(unittest.TestCase):
    def test_breaks(self):
        for old, new, fault in [
            ("upper =", "lower =", "pack.upper is gone"),
            ("name: str", "", "pack.Table.name is gone"),
            ("__len__", "size", "pack.Table.__len__ is gone"),
            ("(ValueError)", "(KeyError)", "pack.Failure is no longer a ValueError"),
            ("hours,", "retention,", "no longer takes hours"),
            ("hours, dry_run=True", "hours, *, dry_run=True", "no longer takes dry_run in place 3"),
            ("dry_run=True", "dry_run=False", "no longer has the default dry_run=True"),
            ("full=False", "full=False, lite", "now requires lite"),
            ("*columns", "column", "no longer takes *columns"),
            ("    def vacuum", "    @property\n    def vacuum", "vacuum can no longer be called"),
        ]:
            with self.subTest(fault):
                result = compare(RELEASED.replace(old, new).replace("*, dry_run=True, *,", "*, dry_run=True,"))
                self.assertEqual(result.returncode, 1)
                self.assertIn(fault, result.stdout, result.stderr)

    def test_additions(self):
        result = compare(RELEASED.replace("hours,", "hours=168,").replace("full=False", "full=False, lite=False") + "new = 1")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
