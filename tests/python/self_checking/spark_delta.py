"""Delta through PySpark, in the order of Delta's quickstart and then beyond it."""
import os
import shutil

import pyspark
from delta import configure_spark_with_delta_pip
from delta.tables import DeltaTable
from pyspark.errors import PySparkException
from pyspark.sql.functions import col, expr, lit

builder = pyspark.sql.SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
spark = configure_spark_with_delta_pip(builder).getOrCreate()
PATH = "/tmp/numbers"


def ids(frame):
    return sorted(row.id for row in frame.collect())


def refusal(action):
    try:
        action()
    except PySparkException as error:
        return error.getCondition()


spark.range(0, 5).write.format("delta").save(PATH)
spark.range(5, 10).write.format("delta").mode("overwrite").save(PATH)
table = DeltaTable.forPath(spark, PATH)
table.update(condition=expr("id % 2 == 0"), set={"id": expr("id + 100")})
assert ids(table.toDF()) == [5, 7, 9, 106, 108]
table.delete(condition=expr("id % 2 == 0"))
merge = table.alias("old").merge(spark.range(0, 8).alias("new"), "old.id = new.id")
counts = merge.whenMatchedUpdate(set={"id": col("new.id")}).whenNotMatchedInsert(values={"id": col("new.id")}).execute()
assert (counts.first().num_updated_rows, counts.first().num_inserted_rows) == (2, 6)
assert ids(spark.read.format("delta").option("versionAsOf", 0).load(PATH)) == [0, 1, 2, 3, 4]
history = table.history().collect()
assert [row.operation for row in history] == ["MERGE", "DELETE", "UPDATE", "WRITE", "WRITE"]
assert history[-1].operationParameters == {"mode": "ErrorIfExists", "partitionBy": "[]"}
assert ids(spark.read.option("timestampAsOf", history[3].timestamp).load(PATH)) == [5, 6, 7, 8, 9]
assert "00000000000000000004.crc" in os.listdir(f"{PATH}/_delta_log")

assert table.restoreToVersion(1).first().num_restored_files == 1
table.restoreToTimestamp(str(history[-1].timestamp))
wider = spark.range(1).withColumn("note", lit("x"))
assert refusal(lambda: wider.write.save(PATH)) == "DELTA_PATH_EXISTS"
assert refusal(lambda: wider.write.mode("append").save(PATH)) == "DELTA_METADATA_MISMATCH"
assert refusal(lambda: wider.select(lit("1").alias("id")).write.mode("append").save(PATH)) == "DELTA_FAILED_TO_MERGE_FIELDS"
wider.write.mode("append").option("mergeSchema", True).save(PATH)
assert (table.toDF().columns, DeltaTable.forPath(spark, PATH).toDF().columns) == (["id"], ["id", "note"])
assert table.optimize().executeCompaction().first().metrics.numFilesRemoved == 2
assert refusal(lambda: table.vacuum(0)) == "DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT"
spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", False)
table.vacuum(0)
assert len([file for file in dbutils.fs.ls(PATH) if file.isFile()]) == 1
shutil.rmtree(PATH)
assert not DeltaTable.isDeltaTable(spark, PATH)

days = spark.createDataFrame([(1, "mon"), (2, "tue")], "id INT, day STRING")
days.write.partitionBy("day").saveAsTable("days")
replacement = spark.createDataFrame([(3, "mon")], days.schema)
replacement.write.mode("overwrite").option("replaceWhere", "day = 'mon'").saveAsTable("days")
assert ids(spark.table("days")) == [2, 3]
assert ids(spark.table("days").exceptAll(spark.read.option("versionAsOf", 0).table("days"))) == [3]
assert refusal(lambda: days.write.saveAsTable("days")) == "TABLE_OR_VIEW_ALREADY_EXISTS"
days.select("id").write.mode("overwrite").option("overwriteSchema", "true").saveAsTable("days")
assert DeltaTable.forName(spark, "days").detail().first().partitionColumns == []
print("all as expected")
