-- The sample keeps these results. A later build must give the same from the saved lab.
SELECT 'probes' AS `what follows`, current_date(), current_database();
SELECT table_name, path, kind, state, stored, size, num_rows, modified, versions, vacuum_from, deleted_by FROM lab.files ORDER BY path;
SELECT table_name, version, timestamp, operation, files_added, has_checkpoint, in_log, readable FROM lab.versions ORDER BY 1, 2;
SELECT id, timestamp, statement, kind, table_name, versions_read, error_class, num_rows, output, files_opened, rulebook FROM lab.runs WHERE kind <> 'SELECT' AND timestamp < (SELECT min(timestamp) FROM lab.runs WHERE statement LIKE '%what follows%');
SELECT * FROM lab.tables ORDER BY 1;
SELECT * FROM lab.settings WHERE key LIKE '%retentionDurationCheck%';
SELECT * FROM lab.writers ORDER BY 1;
SELECT * FROM lab.blocks ORDER BY 1, 2;
SELECT * FROM lab.jobs ORDER BY 1;
SELECT * FROM lab.job_runs;
SELECT * FROM shop.orders ORDER BY id;
SELECT * FROM table_changes('shop.orders', 2);
SELECT * FROM shop.notes, source ORDER BY 1;
SELECT * FROM plain ORDER BY id;
SELECT * FROM trips;
SELECT * FROM csv.`/uploads/prices.csv`;
SELECT * FROM from_python;
DESCRIBE DATABASE shop;
DESCRIBE HISTORY imported;
%use redshift
SELECT * FROM web.visits ORDER BY day, page;
SELECT * FROM svv_table_info ORDER BY 3;
%use spark
