-- A blocked reset, one with the requirement cut out, a sweep, a discover and an auto-discover.
\i test/operator/as_stock.sql
\set variant newer
\i test/operator/as_stock.sql
