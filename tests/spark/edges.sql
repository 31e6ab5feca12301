-- Nulls, empty inputs and odd types
SELECT * FROM regions NATURAL JOIN (SELECT region, id FROM sales) ORDER BY id
SELECT NULL AS a FROM sales ORDER BY a LIMIT 1
SELECT DISTINCT NULL FROM sales
SELECT NULL AS a, count(*) FROM sales GROUP BY a
SELECT a FROM (SELECT NULL AS a FROM sales) WHERE a IS NULL AND (a = a OR a IN (NULL) OR true) LIMIT 1
SELECT coalesce(a, a), if(id > 1, a, NULL), struct(a).a, array(a), count(a) OVER (), lag(a) OVER (ORDER BY id) AS b FROM (SELECT id, NULL AS a FROM sales)
SELECT id FROM sales WHERE NULL
SELECT * FROM sales s LEFT JOIN (SELECT * FROM regions WHERE false) r USING (region) WHERE id = 1
SELECT k.l, k.m, k.r, k.ts FROM sales s LEFT JOIN kinds k ON s.id = k.i ORDER BY id
SELECT k.r.x, k.l[0], k.m['k'] FROM sales s LEFT JOIN kinds k ON s.id = k.i WHERE k.r.x IS NULL ORDER BY id
SELECT count(*) FROM kinds a JOIN kinds b ON a.l = b.l AND a.r = b.r AND a.ts = b.ts AND a.n = b.n AND a.f = b.d - 1
SELECT count(*) FROM (SELECT 1) a JOIN (SELECT 2) b ON true
SELECT count(*) FROM (SELECT DISTINCT region FROM sales)
SELECT count(*) FROM (SELECT id FROM sales LIMIT 2)
SELECT count(*) FROM (SELECT explode(l) FROM kinds)
SELECT count(*) FROM (SELECT max(id) FROM sales)
SELECT count(*), sum(1), max('a')
SELECT 1 FROM sales HAVING true
SELECT count(*) FROM sales WHERE false GROUP BY ROLLUP (region)
SELECT region, max(struct(amount, id)), min(array(id)), first(struct(id)), max(day > '2026-01-01') FROM sales GROUP BY region ORDER BY 1
SELECT first(m), last(l), collect_list(m), max(ts), min(n), max(f), min(CAST(s AS BINARY)) FROM kinds GROUP BY i
SELECT m, count(*) FROM kinds GROUP BY m
SELECT x, count(*) FROM VALUES 0.0D, -0.0D, double('NaN'), double('NaN') t(x) GROUP BY x ORDER BY x
SELECT max(x), min(x) FROM VALUES (1, 1D), (1, double('NaN')), (2, double('-inf')), (3, double('inf')) t(k, x) GROUP BY k ORDER BY k
SELECT sum(x) FROM VALUES 99999999999999999999999999999999999999, 1 t(x)
SELECT sum(x) FROM VALUES 90000000000000000000000000000000000000, 90000000000000000000000000000000000000, 90000000000000000000000000000000000000 t(x)
SELECT sum(INTERVAL 1 DAY) AS a, max(INTERVAL 1 DAY) AS b FROM sales
SELECT id, first(amount) IGNORE NULLS OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS a, min(price) OVER (ORDER BY price DESC RANGE 1.5 PRECEDING) AS b, median(amount) OVER (PARTITION BY region) AS c, bit_or(id) OVER (ORDER BY id) AS d, max(id) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING) AS e FROM sales ORDER BY id
SELECT id, lag(id, 0) OVER (ORDER BY id) AS a, lead(id, 99) OVER (ORDER BY id) AS b, lag(id, -1) OVER (ORDER BY id) AS c, lag(1) OVER (ORDER BY id) AS d, ntile(99) OVER (ORDER BY id) AS e FROM sales ORDER BY id
SELECT sum(id) FILTER (WHERE id > 2) OVER () FROM sales
SELECT id, row_number() OVER (ORDER BY id) AS n, sum(n) OVER () AS total FROM sales
SELECT id FROM sales ORDER BY row_number() OVER (ORDER BY id DESC)
SELECT n FROM (SELECT region, row_number() OVER (PARTITION BY region ORDER BY id) AS n, rank() OVER (ORDER BY id) AS unused FROM sales) WHERE region = 'south'
-- Filters that move
SELECT * FROM (SELECT region, sum(id) AS total FROM sales GROUP BY region) WHERE region = 'north' AND total > 1
SELECT * FROM (SELECT DISTINCT region, day FROM sales) WHERE region = 'south' ORDER BY day
SELECT * FROM (SELECT region, count(*) AS n FROM sales GROUP BY ROLLUP (region)) WHERE region IS NULL ORDER BY n
SELECT * FROM (SELECT count(*) AS n FROM sales) WHERE 1 = 0
SELECT * FROM (SELECT region FROM sales INTERSECT SELECT region FROM regions) WHERE region IS NULL
SELECT * FROM (SELECT region FROM sales EXCEPT SELECT region FROM regions) WHERE region IS NULL OR region > 'a'
SELECT * FROM (SELECT id, explode(array(1, 2)) AS e FROM sales) WHERE id = 1 AND e = 2
SELECT id FROM (SELECT * FROM sales WHERE amount <> 0) WHERE 10 / amount > 1
SELECT id FROM sales WHERE amount > 0 AND amount > 1 AND 10 / amount > 1
SELECT a.id FROM sales a JOIN sales b ON a.id = b.id AND a.amount <> 0 AND 10 / a.amount > 1
SELECT s.id, r.one FROM sales s LEFT JOIN (SELECT region, 1 AS one FROM regions) r USING (region) WHERE coalesce(r.one, 0) = 0 ORDER BY 1
SELECT id FROM sales s JOIN regions r ON s.region <=> r.region WHERE r.region IS NULL
SELECT id FROM sales s JOIN regions r ON s.region = r.region OR (s.id = 4 AND r.boss = 'Chi') ORDER BY 1
SELECT count(*) FROM (SELECT rand() AS r FROM range(100)) WHERE r = r
SELECT count(*) FROM (SELECT rand() AS a, a AS b FROM range(100)) WHERE a = b
SELECT id FROM sales s WHERE EXISTS (SELECT 1 FROM regions r WHERE r.region = s.region AND EXISTS (SELECT 1 FROM kinds WHERE length(r.boss) = i)) ORDER BY 1
SELECT id FROM sales s WHERE EXISTS (SELECT 1 FROM sales t WHERE t.region = s.region GROUP BY t.day HAVING count(*) > 0 AND max(t.id) = 5) ORDER BY 1
SELECT id, (SELECT boss FROM regions r WHERE r.region = s.region LIMIT 1) AS boss, id IN (SELECT i FROM kinds) AS found FROM sales s ORDER BY 1
SELECT id FROM sales s WHERE (SELECT count(*) FROM sales t WHERE t.id < s.id AND t.id > 1) = 2
SELECT s.id FROM sales s JOIN regions r ON s.region = r.region AND s.id IN (SELECT 2)
SELECT region FROM sales GROUP BY region HAVING count(*) = (SELECT min(i) - 2 FROM kinds)
-- Spellings
select count(*) n from sales limit 1;
SELECT(id)FROM(sales)WHERE(id=1)
SELECT DISTINCT(region) FROM sales ORDER BY 1
SELECT ALL id FROM sales AS s WHERE s.id = 1
SELECT s.* EXCEPT (id) FROM sales s WHERE id = 1
SELECT * EXCEPT (s.id, r.region) FROM sales s JOIN regions r ON id = 1 AND boss = 'Ana'
SELECT * EXCEPT (nope) FROM sales
SELECT version, timestamp, operation, end, key, value, order, user, table, left, interval FROM VALUES (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) t(version, timestamp, operation, end, key, value, order, user, table, left, interval)
SELECT at.id, before.id, changes.id FROM sales at JOIN sales before USING (day) JOIN sales changes USING (day) WHERE day > '2026-03-01'
SELECT source.id, target.id, new.id FROM sales source, sales target, sales new WHERE source.id + target.id + new.id = 3
SELECT sample.id, format.id, partition.id FROM sales sample, sales format, sales partition WHERE sample.id + format.id + partition.id = 3
WITH new AS (SELECT 1 AS update, 2 AS delete), final AS (SELECT update, delete FROM new v) SELECT * FROM final
SELECT id AS rows, amount AS offset, day AS first FROM sales ORDER BY rows DESC, first LIMIT 1
SELECT id FROM sales WHERE id IN (1, 2) AND NOT region IS NULL AND day BETWEEN '2026-01-01' AND '2026-01-01'
SELECT count(*) FROM sales s INNER JOIN regions r
SELECT id FROM sales s LEFT ANTI JOIN regions r USING (region) ORDER BY 1
SELECT (SELECT 1 UNION SELECT 1) + (VALUES 2) AS n
SELECT id FROM sales WHERE id IN ((SELECT 1) UNION (SELECT 2)) ORDER BY 1
SELECT * FROM ((SELECT 1 AS a) x CROSS JOIN (SELECT 2 AS b) y)
SELECT * FROM (SELECT id FORM sales)
SELECT id, region FROM sales GROUP BY id, ROLLUP (region) HAVING grouping(region) = 1 ORDER BY id
SELECT count(sales.*) FROM sales
SELECT count() FROM sales
SELECT id FROM sales LIMIT 1, 2
SELECT id FROM sales ORDER BY id FETCH FIRST 1 ROWS ONLY
SELECT 1 = 1 = true, 1 < 2 AND 2 < 3 OR false, -i * -i, 1 - -1, 1--1 FROM kinds
SELECT current_date() > DATE'2020-01-01' AS a, CAST(now() AS DATE) = current_date AS b, current_catalog(), current_database()
SELECT :name
SELECT spark_catalog.default.upper('a')
SELECT date_format(day, 'MMMMM') FROM kinds
SELECT array_insert(l, 2, 9), array_insert(l, -1, 9), array_insert(l, -6, 9) FROM kinds
SELECT CAST('1e400' AS DECIMAL(10, 0))
SELECT round(1e308, -308), round(0.5, 100), round(5, -100), round(123.45, -5), lpad('a', -1, 'x'), substring('abc', -2147483648, 2147483647), repeat('a', -1), locate('', 'a'), sequence(1, 1, 0)
SELECT skewness(amount), kurtosis(amount) FROM sales
SELECT avg(ts - TIMESTAMP'2026-01-01') AS mean FROM kinds
SELECT id + 1 AS a, sum(a) FROM sales GROUP BY id
SELECT count(*) FROM range(1000) WHERE rand(1) BETWEEN 0.2 AND 0.4
SELECT r.* EXCEPT (x) FROM kinds
SELECT id INTO copy FROM sales
SELECT 1 UNION BY NAME SELECT 1
SELECT * FROM sales FOR UPDATE
SELECT id, amount * 2 AS double, rank() OVER (ORDER BY amount) AS n FROM sales ORDER BY n
SELECT region, sum(amount) AS total, total * 2 AS twice FROM sales GROUP BY region ORDER BY total
SELECT upper(region) AS r, count(*) AS n FROM sales GROUP BY upper(region) ORDER BY upper(region)
SELECT CAST(id % 2 AS STRING), count(*) FROM sales GROUP BY id % 2 ORDER BY count(*)
SELECT r.x, transform(l, v -> v + 1) AS a, count(*) FROM kinds GROUP BY r, transform(l, v -> v + 1)
SELECT id FROM sales WHERE exists(array(1, 2), x -> x = id)
SELECT id, date_add(DATE'2026-01-01', CAST(id AS INT)) AS d, concat('user', id) AS u, element_at(array('a', 'b'), CAST(id % 2 + 1 AS INT)) AS k, CAST(id * 1.5 AS DECIMAL(10, 2)) AS p, array('a', 'b')[id % 2] AS j, timestamp_seconds(1767603600 + id * 60) AS t FROM range(2)
SELECT * FROM 'sales'
SELECT * FROM my-table
SELECT id, region LIKE ANY ('n%', NULL) AS a, region NOT LIKE ANY ('n%', 's%') AS b, region ILIKE ALL ('%TH', 'N%') AS c FROM sales
SELECT input_file_name()
SELECT `Region`, CASE WHEN amount > 9 THEN 'high' END AS band, count(*) FROM sales GROUP BY 1, band ORDER BY 1, 2
SELECT date_trunc('month', day) AS m, round(sum(price) * 100.0 / sum(sum(price)) OVER (), 1) AS share FROM sales GROUP BY 1 ORDER BY 1
SELECT round(sum(amount) / 1024 / 1024, 2), sum(amount) * 1.0 / count(*), CAST(avg(amount) AS INT), max(day) - min(day) FROM sales
SELECT * FROM (SELECT id FROM sales) a FULL JOIN (SELECT i AS id FROM kinds) b USING (id) ORDER BY id
SELECT id, a.region, b.boss FROM sales a JOIN regions b USING (region) JOIN (SELECT 1 AS id) c USING (id)
SELECT 'a' AS k, id FROM sales WHERE id = 1 UNION ALL SELECT 'b', NULL ORDER BY k DESC LIMIT 1
SELECT id FROM sales WHERE day >= date_sub('2026-02-12', 1) AND CAST(day AS STRING) LIKE '2026%' AND price IN (0.99, 1)
SELECT id FROM sales s WHERE s.day > '2026-01-01 12:00:00' ORDER BY s.day DESC, s.id
SELECT (unix_timestamp(ts) - unix_timestamp(day)) / 3600, datediff(ts, day), CAST(ts AS LONG) - 1, ts BETWEEN day - INTERVAL 30 DAYS AND day AS recent FROM kinds
SELECT max(ts) - INTERVAL '7' DAY, current_date() - INTERVAL 1 WEEK < now() AS a, CAST(max(ts) - INTERVAL '1:30' HOUR TO MINUTE AS STRING) AS b FROM kinds
SELECT date_format(ts, 'yyyy-MM-dd[ HH]') AS text FROM kinds
SELECT to_date('1/5/2026', 'M/d/yyyy'), to_timestamp('2026-01-05T09:00:00.123Z', "yyyy-MM-dd'T'HH:mm:ss.SSSX"), try_to_timestamp('2026-02-30', 'yyyy-MM-dd')
SELECT coalesce(region, 0) FROM sales
SELECT CASE WHEN id = 1 THEN 'one' ELSE id END FROM sales WHERE id > 1
SELECT nullif(price, 1.5), price * 2L, price + 1Y, greatest(price, amount), if(id = 1, price, 0), price / 100 FROM sales WHERE id < 3
SELECT split(s, ' ')[0], regexp_replace(s, '\\s+', '_'), regexp_extract('k=a/part-1.parquet', '([^/]+)$', 1), element_at(split('/a/b', '/'), -1), 'a.b' RLIKE '\\.', split('a|b', '\\|'), split('ab', '|') FROM kinds
SELECT sum(id) OVER (ORDER BY id ROWS 1.5 PRECEDING) FROM sales
SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 18446744073709551615 FOLLOWING) FROM sales
SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 2147483647 FOLLOWING) AS s FROM sales
SELECT sum(id) OVER (ORDER BY id RANGE BETWEEN 9223372036854775807 PRECEDING AND 9223372036854775807 FOLLOWING) AS s FROM range(3)
SELECT lag(amount, 2147483647) IGNORE NULLS OVER (ORDER BY id) AS s, lead(amount, 2147483647) OVER (ORDER BY id) AS t FROM sales
SELECT nth_value(amount, 2147483647) OVER (ORDER BY id) AS s, ntile(2147483647) OVER (ORDER BY id) AS t FROM sales
SELECT 1::varchar
SELECT 'abcdef'::varchar(3) AS s
SELECT region, first(amount), last(amount), first(amount, true), last(amount) IGNORE NULLS FROM sales GROUP BY region ORDER BY 1
SELECT first(id), last(id) FROM sales WHERE id > 9
SELECT sort_array(array(map(1, 1)))
SELECT array_max(array(map(1, 1)))
SELECT percentile(id, NULL) FROM sales
SELECT sum(id) OVER (w ORDER BY id) AS s FROM sales WINDOW w AS (PARTITION BY region)
SELECT lag(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM sales
SELECT format_string('%.3f|%5s|%-5d|', 1.5D, 'a', 3) AS s
SELECT CAST(INTERVAL 2 HOURS AS INT) AS n, CAST(INTERVAL 2 YEARS AS INT) AS y
