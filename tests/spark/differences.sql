-- The lab is known to differ from Spark on each of these. docs/queries.md says how.
SELECT id FROM sales WHERE
SELECT DISTINCT upper(Region) FROM sales ORDER BY upper(Region) DESC
SELECT region, (SELECT max(boss) FROM regions r WHERE r.region = s.region) AS boss FROM sales s GROUP BY region ORDER BY 1
SELECT INTERVAL 1 HOUR
SELECT corr(1, 1) FROM sales
SELECT regexp_extract('ab', 'a(?=b)', 0)
SELECT CAST('12:30:00' AS TIMESTAMP) IS NULL
