-- A blocked reset, one with the requirement cut out, a sweep, a discover and an auto-discover.
\i test/flow/scenes/as_stock.sql
\set variant newer
\i test/flow/scenes/as_stock.sql
