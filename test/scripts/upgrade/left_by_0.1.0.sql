-- Raises unless the seed has left the two things that are peculiar to release 0.1.0.

DO $$
BEGIN
    ASSERT EXISTS (SELECT FROM flowrules._holds h JOIN publications p ON p.id = h.disabling_publication_id
                   WHERE h.materialization = 'disabling/warehouse' AND p.job_status ->> 'type' = 'queued'),
           'no hold awaits the publication that disables its binding';
    ASSERT story.get(story.live('gated/s3'), '{autoDiscover}') IS NULL AND
           EXISTS (SELECT FROM flowrules.events WHERE (catalog_name, action) = ('gated/s3', 'gated')),
           'no capture has lost its autoDiscover';
END
$$;
