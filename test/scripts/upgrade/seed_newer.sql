-- Rows for the tables that the seed has left empty.
SELECT flowrules.accept_reset('aborted/warehouse');
INSERT INTO flowrules._exposures (materialization, collection, resource, field, backfill)
VALUES ('held/warehouse', 'held/orders', '{}', 'gone', 0);
INSERT INTO flowrules._tasks VALUES ('held/warehouse');
INSERT INTO flowrules._former_bindings VALUES ('gated/s3', '');
INSERT INTO flowrules._intended_removals VALUES ('gated/s3', '00:00:00:00:00:00:00:01');
