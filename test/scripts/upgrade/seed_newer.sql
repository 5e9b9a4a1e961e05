-- Rows for the tables that release 0.1.0 lacks, and that the seed has left empty.
SELECT flowrules.accept_reset('aborted/warehouse');
INSERT INTO flowrules._behind (materialization) VALUES ('held/warehouse');
INSERT INTO flowrules._discovers VALUES ('gated/s3', '00:00:00:00:00:00:00:00', '', '{bucket/}', '{}');
INSERT INTO flowrules._intended_removals VALUES ('gated/s3', '00:00:00:00:00:00:00:01');
