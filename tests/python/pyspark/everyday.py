"""Calls that courses make, each with what it gives or the class of its error."""
import datetime
import decimal
import warnings

import pandas as pd
from pyspark.sql import Row, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

warnings.simplefilter("ignore")
spark = SparkSession.builder.getOrCreate()
a = spark.createDataFrame([(1, "x", 1.5), (2, "y", None), (3, None, 4.0)], "id INT, k STRING, v DOUBLE")
b = spark.createDataFrame([(1, "p"), (4, "q")], "id INT, w STRING")
a.createOrReplaceTempView("a")
twice = spark.udf.register("twice", lambda n: n and n * 2, "int")
j = a.join(b, "id", "left")
both = a.join(b, a.id == b.id)
frame = pd.DataFrame({"s": ["a", None], "t": pd.to_datetime(["2026-01-05", None]), "f": [1.0, None]})

for code in """j.filter(b.id.isNull()).select(a.id)
j.drop(b.id)
both.drop(b.id)
both.select("id")
both.drop("id")
both.withColumn("id", F.lit(0))
both.withColumnRenamed("id", "n")
both.select(a["*"], b.w)
a.join(b, [a.id <= b.id, a.k == "y"], "full").select(a.id, b.id)
a.alias("l").join(a.alias("r"), F.col("l.id") + 1 == F.col("r.id")).select("l.id", "r.k")
a.join(a, "id").count()
a.select("k").filter(a.id > 1)
a.select("k").orderBy(a.id.desc()).first()
a.select(b.id)
a.filter("id > 1").filter(~F.col("k").isin("x", "y"))
a.filter(a.id.isin([]))
a.where((a.id > 1) & a.v.isNull())
a.where(a.id > 1 and a.id < 3)
a.withColumn("ID", a.id * 2)
a.withColumns({"id": a.id + 1, "n": a.id})
a.withColumnsRenamed({"id": "k2", "absent": "z"})
a.toDF("p", "q")
a.select(F.lit(decimal.Decimal("1.50")), F.lit(datetime.date(2026, 1, 5)), F.lit([1, 2]), F.lit(2**40))
a.select(a.id / 2, a.id % 2, a.id**2, 10 - a.id, -a.id, a.id.cast("string"), a.k.substr(1, 1))
a.select(a.id / 0)
a.select(a.k.cast("int"))
a.select(a.k.try_cast("int"))
a.select(F.when(a.id == 1, "one").when(a.id == 2, a.k).otherwise("many"))
a.groupBy().sum()
a.groupBy("k").agg({"v": "max", "*": "count"}).columns.__len__()
a.groupBy((a.id % 2).alias("odd")).agg(F.mean("v"), F.countDistinct("k"), F.sum(F.when(a.v > 2, 1).otherwise(0)))
a.groupBy("k").agg(a.v)
a.groupBy("k").count().filter("count > 0").orderBy(F.desc("count"), "k").first()
a.agg(F.max("id")).collect()[0][0]
a.select(F.max("id"), "k")
a.filter(F.max("id") > 1)
a.select("id", F.sum("v").over(Window.orderBy("id").rowsBetween(-1, 0)).alias("s"))
a.select("id", F.last("v", ignorenulls=True).over(Window.orderBy("id")).alias("s"))
a.cube("k").count()
a.union(b)
a.select("id", "k").union(b).distinct().count()
a.fillna({"k": "none", "v": 0})
a.dropna(thresh=3)
a.replace("x", None)
a.limit(0).first()
a.orderBy("id").tail(1)
a.orderBy("id").offset(2)
a.orderBy(["k", "id"], ascending=[False, True]).collect()
a.select(twice("id"), F.expr("twice(twice(id))"))
spark.sql("SELECT sum(twice(id)) FROM a WHERE twice(id) > 2")
a.select(F.udf(lambda k: k.upper())("k"))
a.select(F.udf(lambda n: [n, n], T.ArrayType(T.IntegerType()))("id").alias("l")).select(F.explode("l")).count()
spark.sql("SELECT * FROM a WHERE id = :n OR k = :k", {"n": 1, "k": "y' OR true"})
spark.sql("SELECT ? + ?", [1, 2]).first()[0]
spark.sql("SELECT {c} FROM {t} WHERE id > {n}", c=a.k, t=a, n=1)
spark.createDataFrame([Row(p=1, q=Row(r="z"))]).select("q.*")
spark.createDataFrame([{"z": 1, "y": [1.0]}]).dtypes
spark.createDataFrame([(1, None)], ["p", "q"])
spark.createDataFrame([(1,), ("a",)], ["p"])
spark.createDataFrame([], "p INT").count()
spark.createDataFrame([])
spark.createDataFrame([1, 2], "int")
spark.createDataFrame([(2**31,)], "p INT")
spark.createDataFrame(frame.drop(columns="s")).dtypes
spark.sparkContext.parallelize([(1, "a")]).toDF(["p", "q"])
a.toPandas().dtypes.astype(str).tolist()[::2]
a.select().count()
a.drop("id", "k", "v").columns
a.toJSON().collect()
a.repartition(2).rdd.getNumPartitions()
a.repartition(5).coalesce(2).rdd.getNumPartitions()
a.select("absent")
a["absent"]
a.absent""".splitlines():
    try:
        result = eval(code)
        if hasattr(result, "columns"):
            result = result.columns, sorted(map(tuple, result.collect()), key=str)
        print(code, "->", result)
    except Exception as error:
        print(code, "->", type(error).__name__, getattr(error, "getCondition", lambda: None)())
a.select().show()
a.limit(0).show()
spark.sql("SELECT array(X'01', NULL) AS b, 1e10 AS d, 1.50 AS n, TIMESTAMP '2026-01-05 09:00:00.120' AS t").show(truncate=False)
