"""Streams that need no Delta: what each kind of query gives, batch by batch, and those that are refused."""
import json
import os
import re

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
os.makedirs("inbox")
taps = spark.readStream.schema("card STRING, at TIMESTAMP, fare INT").json("inbox")
timed = taps.withWatermark("at", "10 minutes")
timed.createOrReplaceTempView("timed")
owners = spark.createDataFrame([("a", "first"), ("z", "last")], "card STRING, owner STRING")
clock = F.date_format("at", "HH:mm")

QUERIES = {
    "joined": (taps.select("card", "_metadata.file_name").join(owners, "card", "left"), "append"),
    "exploded": (taps.filter("fare > 3").select(F.explode(F.sequence(F.lit(4), "fare"))), "append"),
    "with_udf": (taps.select(F.udf(str.upper)("card")), "append"),
    "united": (taps.select("card").union(taps.select(clock)).filter("card in ('b', '09:05')"), "append"),
    "cards": (taps.select("card").distinct(), "append"),
    "first_of_each": (timed.dropDuplicates(["card"]).select("card", clock), "append"),
    "total": (taps.agg(F.count("*"), F.max("fare")), "update"),
    "highest": (taps.groupBy("card").agg(F.max("fare")), "update"),
    "top": (taps.groupBy("card").sum("fare").orderBy(F.desc("sum(fare)"), "card").limit(2), "complete"),
    "open_windows": (timed.groupBy(F.window("at", "30 minutes")).count().select(F.minute("window.end"), "count"), "update"),
    "in_sql": (spark.sql("SELECT minute(window.start), sum(fare) FROM timed GROUP BY window(at, '15 minutes')"), "append"),
    "counted_once": (timed.dropDuplicates(["card", "at"]).groupBy("card").count(), "complete"),
}
running = [frame.writeStream.format("memory").queryName(name).outputMode(mode).start() for name, (frame, mode) in QUERIES.items()]

for number, rows in enumerate(
    [[("a", "09:00", 5), ("a", "09:00", 5), ("b", "09:05", 2), ("c", "09:40", 1)], [("a", "09:45", 1), ("d", "09:10", 4), ("e", "10:30", 2)]]
):
    with open(f"inbox/_{number}", "w") as file:
        file.writelines(json.dumps({"card": card, "at": f"2025-03-01T{time}:00Z", "fare": fare}) + "\n" for card, time, fare in rows)
    os.rename(f"inbox/_{number}", f"inbox/{number}.json")
    for query in running:
        query.processAllAvailable()
        print(query.name, sorted(map(tuple, spark.table(query.name).collect()), key=str))
for query in running:
    query.stop()

for name, frame, mode in [
    ("distinct count", taps.agg(F.countDistinct("card")), "complete"),
    ("ranked", taps.select(F.rank().over(Window.orderBy("at"))), "append"),
    ("with a table", taps.select("card").union(owners.select("card")), "append"),
    ("table on the left", owners.join(taps, "card", "left"), "append"),
    ("no watermark", taps.groupBy(F.window("at", "1 hour")).count(), "append"),
]:
    try:
        frame.writeStream.format("noop").outputMode(mode).start().stop()
    except Exception as error:
        print(name, type(error).__name__, re.findall(r"^\[(?!LAB_)([A-Z_]+)", str(error)))
