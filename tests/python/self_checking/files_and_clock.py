"""Python's own file and time functions, on the lab's storage and clock."""
import datetime
import glob
import os
import pathlib
import shutil
import tempfile
import time

import lab
from deltalake import DeltaTable

assert (os.getcwd(), os.listdir("/")) == ("/", [])
assert str(datetime.datetime.now()) == "2026-01-05 09:00:00"
lab.advance(days=8)
time.sleep(3600)
assert (datetime.date.today().day, time.strftime("%H"), datetime.datetime.fromtimestamp(time.time()).hour) == (13, "10", 10)

os.makedirs("/data/in")
pathlib.Path("data/in/a.csv").write_text("1\n")
with open("/data/in/../b.csv", "w") as file:
    file.write("2\n")
assert abs(os.path.getmtime("/data/b.csv") - time.time()) < 1
assert glob.glob("/data/**/*.csv", recursive=True) == ["/data/b.csv", "/data/in/a.csv"]
assert [str(path) for path in sorted(pathlib.Path("data").rglob("*.csv"))] == ["data/b.csv", "data/in/a.csv"]
assert list(os.walk("data")) == [("data", ["in"], ["b.csv"]), ("data/in", [], ["a.csv"])]
assert spark.read.csv("/data/*.csv").collect()[0][0] == "2"
os.chdir("data")
os.rename("b.csv", "c.csv")
assert pathlib.Path("c.csv").resolve().read_text() == dbutils.fs.head("dbfs:/data/c.csv") == "2\n"
try:
    open("b.csv").close()
except FileNotFoundError as error:
    missing = error.filename
assert missing == "b.csv"

with tempfile.TemporaryDirectory() as folder:
    spark.range(3).write.save(f"{folder}/t")
    before = datetime.datetime.now()
    DeltaTable(f"{folder}/t").delete("id = 0")
    lab.advance("1 day")
    shutil.copytree(f"{folder}/t", "/copy")
assert not DeltaTable.is_deltatable(f"{folder}/t")
copy = DeltaTable("/copy")
copy.load_as_version(before)
assert (copy.version(), copy.count(), copy.history()[0]["version"], next(copy.history())["version"]) == (0, 3, 1, 1)
dbutils.fs.rm("/", recurse=True)
assert os.listdir("/") == []
print("all as expected")
