-- The queue of the agent's work: one task for each queued job, and one for
-- each live spec's controller.

CREATE TABLE internal.tasks (
    task_id flowid PRIMARY KEY,
    task_type smallint NOT NULL,
    wake_at timestamptz,
    inbox json[],
    inbox_next json[],
    heartbeat timestamptz NOT NULL DEFAULT '0001-01-01 00:00:00+00'
);
CREATE INDEX ON internal.tasks (wake_at) WHERE wake_at IS NOT NULL;

-- Each entry of an inbox is the pair [sender, message].
CREATE FUNCTION internal.send_to_task(task flowid, sender flowid, message json)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE internal.tasks
    SET inbox = array_append(inbox, json_build_array(sender, message)),
        wake_at = least(wake_at, now())
    WHERE task_id = task;
END
$$;

CREATE FUNCTION internal.create_job_task() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    INSERT INTO internal.tasks (task_id, task_type, wake_at)
    VALUES (NEW.id, TG_ARGV[0]::smallint, now());
    RETURN NULL;
END
$$;

CREATE TRIGGER create_publication_task AFTER INSERT OR UPDATE ON publications
FOR EACH ROW WHEN (NEW.job_status ->> 'type' = 'queued')
EXECUTE FUNCTION internal.create_job_task(3);

CREATE TRIGGER create_discover_task AFTER INSERT OR UPDATE ON discovers
FOR EACH ROW WHEN (NEW.job_status ->> 'type' = 'queued')
EXECUTE FUNCTION internal.create_job_task(4);

CREATE FUNCTION internal.announce_config_update() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    PERFORM internal.send_to_task(controller_task_id, '0000000000000000',
                                  '{"type":"config_updated"}')
    FROM public.live_specs WHERE catalog_name = NEW.catalog_name;
    RETURN NULL;
END
$$;

CREATE TRIGGER on_config_update AFTER INSERT OR UPDATE ON config_updates
FOR EACH ROW EXECUTE FUNCTION internal.announce_config_update();
