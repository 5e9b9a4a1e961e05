-- Playing one step of a history, and the steps of the data.

CREATE FUNCTION simulation.infer(collection text, adds text[], forgets text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    known text[];
BEGIN
    UPDATE simulation.collections
    SET inferred = ARRAY(SELECT unnest(inferred || adds) EXCEPT SELECT unnest(forgets) ORDER BY 1),
        fields = CASE WHEN 'n/x' = ANY (adds) THEN '{a,b,c,n/x}' ELSE fields END
    WHERE name = collection RETURNING inferred INTO known;
    IF FOUND THEN
        PERFORM agent.transact(format('SELECT simulation.write_inferred_schema(%L, %L)',
                                      collection, known));
        PERFORM simulation.tick();
    END IF;
END
$$;

-- The next auto-discover of the database resets acme/orders, and forgets a dropped table.
CREATE FUNCTION simulation.change_key() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM story.source_has('acme/database', ARRAY['orders:' || CASE simulation.key_of(spec)
                                                    WHEN 'id' THEN 'uid' ELSE 'id' END])
    FROM live_specs WHERE catalog_name = 'acme/orders';
END
$$;

-- A task's connector emits a new config, which its controller will publish.
CREATE FUNCTION simulation.refresh_token(task text, tag text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM story.emit_config(task, simulation.config(tag)::json) FROM simulation.seen WHERE name = task;
END
$$;

-- Publishes a new collection or capture.
CREATE FUNCTION simulation.create(spec text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    type catalog_spec_type := CASE WHEN spec IN ('database', 'files') THEN 'capture'
                                   ELSE 'collection' END;
BEGIN
    INSERT INTO simulation.copies (draft, name, spec_type, model)
    VALUES ('new', simulation.full_name(spec), type, CASE spec
        WHEN 'database' THEN story.capture(
            'source-postgres', ARRAY[story.writes('acme/orders'),
                                     story.writes('acme/orders', 'dropped')],
            '{"evolveIncompatibleCollections": true}')
        WHEN 'files' THEN story.capture(
            'source-s3', ARRAY[story.writes('acme/uploads', 'bucket/x/', backfill => 3)],
            '{"addNewBindings": false}', config => '{"region": "\/", "bucket" :"bucket"}')
        ELSE simulation.collection_file('id', '{}') END);
    PERFORM simulation.submit('new', 'save'), simulation.commit('new', breaks => false);
    PERFORM simulation.discard('new');
END
$$;

-- Every step ends with its checks: those that may write a live spec make their own.
CREATE FUNCTION simulation.play(step text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    word text[] := string_to_array(step, ' ');
BEGIN
    PERFORM simulation.count('step', concat_ws(' ', word[1], CASE word[1]
        WHEN 'copy' THEN word[4] WHEN 'mode' THEN word[2] END));
    CASE word[1]
    WHEN 'create' THEN PERFORM simulation.create(word[2]); RETURN;
    WHEN 'commit', 'break' THEN PERFORM simulation.commit(word[2], word[1] = 'break'); RETURN;
    WHEN 'sweep' THEN PERFORM simulation.sweep(); RETURN;
    WHEN 'accept' THEN PERFORM simulation.accept_reset(simulation.full_name(word[2])); RETURN;
    WHEN 'release' THEN
        PERFORM simulation.release(simulation.full_name(word[2]), word[3], simulation.full_name(word[4]));
        RETURN;
    WHEN 'exclude-field' THEN
        PERFORM simulation.exclude_field(simulation.full_name(word[2]), simulation.full_name(word[3]), word[4]);
        RETURN;
    WHEN 'finish' THEN PERFORM simulation.finish_all(); RETURN;
    WHEN 'rest' THEN PERFORM simulation.rest(); RETURN;

    WHEN 'load' THEN PERFORM simulation.load(word[2]);
    WHEN 'validate' THEN PERFORM simulation.validate(word[2]);
    WHEN 'touch' THEN PERFORM simulation.start_controller(word[2], 'start_touch');
    WHEN 'auto-discover' THEN PERFORM simulation.start_controller(word[2], 'start_auto_discover');
    WHEN 'lenient' THEN PERFORM agent.transact('UPDATE agent.settings SET lenient = true');

    WHEN 'infer' THEN PERFORM simulation.infer(simulation.full_name(word[2]), word[3:], '{}');
    WHEN 'prune' THEN PERFORM simulation.infer(simulation.full_name(word[2]), '{}', word[3:]);
    WHEN 'refresh' THEN PERFORM simulation.refresh_token(simulation.full_name(word[2]), word[3]);
    WHEN 'change-key' THEN PERFORM simulation.change_key();
    WHEN 'mode' THEN PERFORM simulation.set_mode(word[2]);
    WHEN 'grace' THEN PERFORM simulation.set_grace(word[2], word[3]);
    WHEN 'pause', 'resume' THEN PERFORM simulation.switch(word[1]);

    WHEN 'test', 'save', 'push' THEN PERFORM simulation.submit(word[2], word[1]);
    WHEN 'discard' THEN PERFORM simulation.discard(word[2]);
    WHEN 'write-back' THEN PERFORM simulation.write_back(word[2]);
    WHEN 'read' THEN PERFORM simulation.read_draft(word[2]);
    WHEN 'next' THEN PERFORM simulation.press_next(word[2]);
    WHEN 'discover' THEN
        PERFORM simulation.discover(word[2], simulation.full_name(word[3]), word[4] = 'update');

    -- These change nothing but the user's own copy.
    WHEN 'copy' THEN
        PERFORM simulation.copy(word[2], simulation.full_name(word[3]), word[4]);
        RETURN;
    WHEN 'clone' THEN
        PERFORM simulation.clone(word[2], simulation.full_name(word[3]), word[4]);
        RETURN;
    WHEN 'move' THEN PERFORM simulation.move(word[2], simulation.full_name(word[3]), word[4]); RETURN;
    WHEN 'reset', 'unreset', 'declare', 'undeclare', 'delete', 'stop', 'start', 'rotate',
         'automate', 'reorder', 'bind', 'unbind', 'repoint', 'require', 'exclude', 'drop',
         'disable', 'enable', 'policy', 'backfill', 'lower', 'alias', 'unalias', 'carry', 'strip',
         'mangle', 'rename', 'paste', 'depth' THEN
        PERFORM simulation.edit(word[1], word[2], simulation.full_name(word[3]), word[4:]);
        RETURN;
    ELSE
        RAISE invalid_parameter_value USING MESSAGE = format('there is no step "%s"', step);
    END CASE;
    PERFORM simulation.check_unchanged();
END
$$;
