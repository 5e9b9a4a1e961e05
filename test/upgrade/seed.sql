-- What "make upgradecheck" stores before it updates. It runs under the earlier commit's
-- extension and under the working tree's, so it may use only what both have.

\ir ../stock.sql
CREATE EXTENSION flowrules;
