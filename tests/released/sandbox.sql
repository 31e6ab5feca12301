-- Leaves something in every kind of record that a lab saves.
CREATE DATABASE shop COMMENT 'Café' LOCATION 's3://bucket/shop';
CREATE TABLE shop.orders (id INT NOT NULL, day DATE, note STRING) PARTITIONED BY (day)
  TBLPROPERTIES ('delta.enableDeletionVectors' = true, 'delta.enableChangeDataFeed' = true);
INSERT INTO shop.orders VALUES (1, '2026-01-01', 'tea'), (2, '2026-01-01', 'mug'), (3, '2026-01-02', NULL);
DELETE FROM shop.orders WHERE id = 2;
CREATE TABLE old TBLPROPERTIES ('delta.checkpointInterval' = 2) AS SELECT 1 AS id;
INSERT OVERWRITE old VALUES (2);
CREATE TABLE plain USING parquet PARTITIONED BY (k) AS SELECT id, id % 2 AS k FROM range(2);
CREATE VIEW shop.notes AS SELECT note FROM shop.orders;
CREATE TEMP VIEW source AS SELECT 3 AS id, 'kettle' AS note;
CREATE TABLE trips (id INT, city STRING) USING iceberg;
INSERT INTO trips VALUES (1, 'Lisbon'), (2, 'Porto');
DELETE FROM trips WHERE id = 2;
%advance 8 days
VACUUM old;
%fs put /notes/gone.txt "soon removed"
%fs rm /notes/gone.txt
CALL SYSHADOOP.DELETE_ORPHAN_FILES('default', 'trips');
SET spark.databricks.delta.retentionDurationCheck.enabled = false;
%begin merger MERGE INTO shop.orders t USING source s ON t.id = s.id AND t.day = '2026-01-02' WHEN MATCHED THEN UPDATE SET note = s.note
%begin appender INSERT INTO old VALUES (3)
%begin loser DELETE FROM old WHERE id > 0
%begin expiry CALL system.expire_snapshots('trips')
%begin loader INSERT INTO trips VALUES (3, 'Faro')
%use redshift
CREATE SCHEMA web;
CREATE TABLE web.visits (day INT, page VARCHAR(9) DEFAULT 'home') SORTKEY (day);
CREATE TABLE grid (x INT, y INT) INTERLEAVED SORTKEY (x, y);
INSERT INTO web.visits SELECT id % 9, 'p' || id FROM range(15);
INSERT INTO grid SELECT id % 4, id % 3 FROM range(12);
UPDATE web.visits SET page = 'new' WHERE day = 3;
%begin sorter VACUUM FULL web.visits TO 100 PERCENT
%use spark
%job set nightly tables=old retention=30 schedule=Daily at=03:30
%job set tidy platform=Redshift tables=grid,absent option=REINDEX failure="End Success"
%job run tidy
%advance 1 day
%rules delta-4.0
