-- The vocabulary in which tests tell their stories.
CREATE SCHEMA story;
\ir tenants.sql
\ir models.sql
\ir views.sql
\ir drafts.sql
\ir publishing.sql
\ir flowctl.sql
\ir pipeline.sql
\ir snapshots.sql
