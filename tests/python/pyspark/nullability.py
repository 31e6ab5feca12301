"""Where Spark says that a value may be null, for operators, functions, joins and aggregates."""
import datetime

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
columns = "n INT NOT NULL, m INT, s STRING NOT NULL, t STRING, d DATE NOT NULL, x DOUBLE NOT NULL, ts TIMESTAMP NOT NULL"
df = spark.createDataFrame([(1, 2, "a", "b", datetime.date(2026, 1, 5), 1.5, datetime.datetime(2026, 1, 5))], columns)


def marks(frame):
    text = frame.schema.json()
    return "".join(part[0] for part in text.replace("Null", "nullable").split('nullable":')[1:])


for text in """1; NULL; n + 1; n + m; n / 2; n % 2; -n; n div 2; n > 1; m > 1; m <=> 1; m IS NULL; n IN (1, 2); n IN (m, 2)
    n BETWEEN 1 AND 2; NOT n > 1; s LIKE 'a%'; s RLIKE 'a'; s || t; s || s; CAST(n AS STRING); CAST(s AS INT); CAST(x AS INT)
    CAST(n AS DECIMAL(12, 2)); CAST(ts AS DATE); CASE WHEN n > 1 THEN 1 END; CASE WHEN m > 1 THEN 1 ELSE 2 END
    if(m > 1, n, 2); coalesce(m, 0); coalesce(m, m); nvl(m, n); nullif(n, 1); greatest(n, m); least(m, m); abs(n); round(x, 1)
    floor(x); ceil(x); sqrt(x); pow(x, 2); exp(x); log(x); pmod(n, 2); rand(); isnan(x); upper(s); lower(t); length(s); trim(s)
    concat(s, s); concat_ws('-', t, s); substring(s, 1, 2); lpad(s, 2, 'x'); split(s, ','); regexp_replace(s, 'a', 'b')
    regexp_extract(s, '(a)', 1); replace(s, 'a', 'b'); initcap(s); instr(s, 'a'); format_string('%s', t); format_number(x, 1)
    md5(s); sha2(s, 256); hash(t); xxhash64(t); uuid(); base64(s); reverse(s); translate(s, 'a', 'b'); repeat(s, 2)
    current_date(); current_timestamp(); year(d); month(d); dayofweek(d); hour(ts); date_add(d, 1); datediff(d, d); add_months(d, 1)
    months_between(d, d); last_day(d); trunc(d, 'MM'); date_trunc('day', ts); date_format(d, 'y'); to_date(s)
    to_timestamp(s); from_unixtime(n); make_date(n, n, n); array(n, 1); array(n, m); map(s, n); struct(n, m)
    named_struct('a', n).a; map(s, n)['a']; size(array(m)); array_contains(array(n), 1)
    sort_array(array(n)); array_distinct(array(n)); sequence(1, n); map_keys(map(s, n)); map_values(map(s, n)); explode(array(n))
    posexplode(array(m)); explode_outer(array(n)); explode(map(s, m)); filter(array(n), v -> v > 1)
    to_json(struct(n)); from_json(s, 'a INT'); get_json_object(s, '$.a'); monotonically_increasing_id(); spark_partition_id()
    count(m); sum(n); avg(n); min(n); first(n); collect_list(m); collect_set(n); count(DISTINCT m); approx_count_distinct(m)
    row_number() OVER (ORDER BY n); rank() OVER (ORDER BY n); lag(n) OVER (ORDER BY n); lag(n, 1, 0) OVER (ORDER BY n)
    sum(n) OVER (); count(*) OVER (); ntile(2) OVER (ORDER BY n); percent_rank() OVER (ORDER BY n)""".replace("\n", ";").split(";"):
    print(text.strip(), "->", marks(df.selectExpr(text)))

a, b = df.select("n", "s"), df.select("n", "x")
for how in "inner", "left", "right", "full", "semi":
    print(how, marks(a.join(b, "n", how)), marks(a.join(spark.range(1), F.col("id") == a.n, how)))
frames = {
    "union": df.select("n", "n").union(df.select("n", "m")),
    "intersect": df.select("m").intersect(df.select("n")),
    "except": df.select("n").exceptAll(df.select("m")),
    "grouped": df.groupBy("n").count(),
    "rollup": df.rollup("n").count(),
    "pivot": df.groupBy("n").pivot("s", ["a"]).count(),
    "filled": df.select("m", "t", "x").fillna(0).fillna("z"),
    "dropped": df.select("m").dropna(),
    "distinct": df.select("n", "m").dropDuplicates(["m"]),
    "by name": a.unionByName(b, allowMissingColumns=True),
    "window": df.groupBy(F.window("ts", "1 hour")).count(),
    "ranked": df.select(F.dense_rank().over(Window.orderBy("n"))),
    "unpivot": df.unpivot("s", ["n"], "k", "v"),
    "values": spark.sql("SELECT * FROM VALUES (1, 'a'), (2, NULL)"),
}
for name, frame in frames.items():
    print(name, marks(frame))
