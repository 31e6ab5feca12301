"""DataFrames with no Delta in them, so that a plain Spark can record what they print."""
import datetime
import decimal
import os
import pathlib

from pyspark.errors import AnalysisException
from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.functions import col, expr, lit
from pyspark.sql.types import IntegerType, StringType, StructField, StructType

spark = SparkSession.builder.master("local[1]").getOrCreate()
people = spark.createDataFrame([(1, "Ann", 1.5), (2, "it's a very long name indeed", None), (3, None, 1e10)], ["id", "name", "x"])
print(people, people.count(), people.collect(), people.schema, sep="\n")
people.show()
people.show(1, truncate=False)
people.show(2, vertical=True)
people.printSchema()
people.select("id", col("id") + 1, expr("id * 2 AS twice"), lit("a"), people.x.cast("int").isNull()).filter("id < 3").show()
people.withColumn("id", people.id * 10).withColumn("big", F.when(col("id") > 10, "y").otherwise("n")).orderBy(F.desc("id")).show()
people.alias("p").filter((col("p.id") != 2) & col("name").isNotNull()).select("p.name").show()
people.exceptAll(people.filter(people["id"].isin(1, 2))).show()
people.groupBy((col("id") % 2).alias("odd")).agg(F.count("*"), F.sum("id")).orderBy("odd").show()
people.join(spark.range(2), "id").drop("x").show()
people.createOrReplaceTempView("people")
print(spark.sql("SELECT max(id) AS top FROM people").first().top)

schema = StructType([StructField("n", IntegerType()), StructField("s", StringType())])
spark.createDataFrame([], schema).show()
print(spark.createDataFrame([{"b": 1, "a": "x"}]).collect(), spark.createDataFrame([(1, "z")], "n INT, s STRING").dtypes)
nested = Row(day=datetime.date(2026, 1, 5), at=datetime.datetime(2026, 1, 5, 9), cost=decimal.Decimal("1.5"), tags=["a"], by={"k": 1}, point=Row(x=1))
print(spark.createDataFrame([nested]).collect())
spark.createDataFrame([nested]).show(truncate=False)

pathlib.Path("a.csv").write_text('id,name,day,price,ok\n1,"Smith, Jo",2026-01-05,1.5,true\n2,,2026-01-06,2,false\n')
pathlib.Path("a.json").write_text('{"id": 1, "b": {"c": [1, 2.5]}, "a": "x"}\n{"id": 2, "a": 5}\n')
spark.read.csv("a.csv").show()
typed = spark.read.option("header", True).option("inferSchema", "true").format("csv").load("a.csv")
print(typed, typed.collect(), spark.read.schema("n INT, s STRING").csv("a.csv", header=True).collect(), sep="\n")
print(spark.read.json("a.json"), spark.read.json("a.json").collect(), spark.read.text("a.json").count(), sep="\n")
typed.write.partitionBy("day").parquet("plain")
print([name for name in sorted(os.listdir("plain")) if "=" in name], spark.read.parquet("plain").orderBy("id").collect())
try:
    people.select("nope")
except AnalysisException as error:
    print(error.getCondition())
