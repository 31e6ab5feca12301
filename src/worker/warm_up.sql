CREATE TABLE t (id INT, item STRING, price DECIMAL(8, 2), day DATE) USING DELTA
TBLPROPERTIES ('delta.checkpointInterval' = '4');
INSERT INTO t VALUES (1, 'tea', 2.50, DATE '2026-01-01'), (2, 'mug', 8.00, DATE '2026-01-02');
SELECT * FROM t WHERE id > 1 ORDER BY item LIMIT 5;
SELECT item, count(*), sum(price), max(id) FROM t VERSION AS OF 1 GROUP BY item;
UPDATE t SET price = price + 1 WHERE id IN (1, 3);
DESCRIBE HISTORY t;
INSERT INTO t SELECT * FROM t WHERE item = 'mug' AND day IS NOT NULL;
DELETE FROM t WHERE id = 1;
OPTIMIZE t;
RESTORE TABLE t TO VERSION AS OF 2;
MERGE INTO t USING (SELECT * FROM t) AS s ON t.id = s.id
WHEN MATCHED THEN UPDATE SET price = s.price * 2
WHEN NOT MATCHED THEN INSERT *;
%advance 8 days
VACUUM t;
%fs ls /warehouse/t
