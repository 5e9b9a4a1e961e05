-- Playing one step of a history, and the steps of the operator and of the data.

CREATE FUNCTION simulation.as_operator(statement text, VARIADIC arguments text[] DEFAULT '{}')
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN agent.transact(format(statement, VARIADIC arguments), current_user);
END
$$;

CREATE FUNCTION simulation.set_mode(of_tenant text, rule text, mode text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT simulation.extension_is('watching') THEN
        RETURN;
    END IF;
    PERFORM simulation.as_operator('SELECT flowrules.set_mode(%L, %L, %L)',
                                   of_tenant || '/', mode, rule);
    UPDATE simulation.tenants
    SET resets = CASE rule WHEN 'resets' THEN mode ELSE resets END,
        file_sources = CASE rule WHEN 'file_sources' THEN mode ELSE file_sources END
    WHERE tenant = of_tenant;
    UPDATE simulation.jobs SET raced = true;
END
$$;

-- No time passes, so a grace period is either over at once or never.
CREATE FUNCTION simulation.set_grace(of_tenant text, hours text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM simulation.as_operator('SELECT flowrules.set_grace(%L, %L)',
                                   of_tenant || '/', hours || ' hours');
    UPDATE simulation.tenants SET grace_is_over = hours = '0' WHERE tenant = of_tenant;
END
$$;

CREATE FUNCTION simulation.accept_reset(task text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE simulation.seen SET consented = true WHERE name = task AND model IS NOT NULL;
    IF FOUND THEN
        PERFORM simulation.as_operator('SELECT flowrules.accept_reset(%L)', task);
        UPDATE simulation.jobs SET raced = true;
    END IF;
END
$$;

-- "verb" is pause or resume. What a pause owes under another mode than enforce is not stated.
CREATE FUNCTION simulation.switch(verb text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE simulation.extension SET state = CASE verb WHEN 'pause' THEN 'paused' ELSE 'behind' END
    WHERE (state = 'paused') = (verb = 'resume')
      AND NOT EXISTS (SELECT FROM simulation.tenants WHERE resets <> 'enforce');
    IF FOUND THEN
        PERFORM simulation.as_operator('SELECT flowrules.%s()', verb);
        PERFORM simulation.read_events();
        UPDATE simulation.jobs SET raced = true;
    END IF;
END
$$;

-- Returns how many events the sweep made.
CREATE FUNCTION simulation.sweep() RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    made integer := simulation.as_operator('SELECT count(*) FROM flowrules.sweep()');
BEGIN
    IF simulation.extension_is('paused') THEN
        PERFORM simulation.check_unchanged();
    ELSE
        PERFORM simulation.check_changes(NULL, NULL);
        UPDATE simulation.extension SET state = 'watching' WHERE state = 'behind';
    END IF;
    RETURN made;
END
$$;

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
        UPDATE simulation.jobs SET raced = true WHERE NOT raced;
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

-- Publishes a new collection or capture.
CREATE FUNCTION simulation.create(spec text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    type catalog_spec_type := CASE WHEN spec IN ('database', 'files') THEN 'capture'
                                   ELSE 'collection' END;
BEGIN
    INSERT INTO simulation.copies (draft, name, spec_type, from_git, model)
    VALUES ('new', simulation.full_name(spec), type, true, CASE spec
        WHEN 'database' THEN story.capture(
            'source-postgres', ARRAY[story.writes('acme/orders'),
                                     story.writes('acme/orders', 'dropped')],
            '{"evolveIncompatibleCollections": true}')
        WHEN 'files' THEN story.capture(
            'source-s3', ARRAY[story.writes('acme/uploads', 'bucket/x/', backfill => 3)],
            '{"addNewBindings": false}', config => '{"region": "\/", "bucket" :"bucket"}')
        ELSE simulation.collection_file('id', '{}', NULL) END);
    PERFORM simulation.submit('new', is_test => false), simulation.commit('new', breaks => false);
    PERFORM simulation.discard('new');
END
$$;

-- Every step ends with its checks: those that may write a live spec make their own.
CREATE FUNCTION simulation.play(step text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    word text[] := string_to_array(step, ' ');
BEGIN
    PERFORM simulation.count('step', concat_ws(' ', word[1], CASE word[1]
        WHEN 'copy' THEN word[4] WHEN 'mode' THEN word[4] END));
    CASE word[1]
    WHEN 'create' THEN PERFORM simulation.create(word[2]); RETURN;
    WHEN 'commit', 'break' THEN PERFORM simulation.commit(word[2], word[1] = 'break'); RETURN;
    WHEN 'sweep' THEN PERFORM simulation.sweep(); RETURN;
    WHEN 'finish' THEN PERFORM simulation.finish_all(); RETURN;
    WHEN 'rest' THEN PERFORM simulation.rest(); RETURN;

    WHEN 'load' THEN PERFORM simulation.load(word[2]);
    WHEN 'validate' THEN PERFORM simulation.validate(word[2]);
    WHEN 'touch' THEN PERFORM simulation.start_controller(word[2], 'start_touch');
    WHEN 'auto-discover' THEN PERFORM simulation.start_controller(word[2], 'start_auto_discover');
    WHEN 'lenient' THEN PERFORM agent.transact('UPDATE agent.settings SET lenient = true');

    WHEN 'infer' THEN PERFORM simulation.infer(simulation.full_name(word[2]), word[3:], '{}');
    WHEN 'prune' THEN PERFORM simulation.infer(simulation.full_name(word[2]), '{}', word[3:]);
    WHEN 'change-key' THEN PERFORM simulation.change_key();
    WHEN 'mode' THEN PERFORM simulation.set_mode(word[2], word[3], word[4]);
    WHEN 'grace' THEN PERFORM simulation.set_grace(word[2], word[3]);
    WHEN 'accept' THEN PERFORM simulation.accept_reset(simulation.full_name(word[2]));
    WHEN 'pause', 'resume' THEN PERFORM simulation.switch(word[1]);

    WHEN 'test', 'save' THEN PERFORM simulation.submit(word[2], word[1] = 'test');
    WHEN 'discard' THEN PERFORM simulation.discard(word[2]);
    WHEN 'write-back' THEN PERFORM simulation.write_back(word[2]);
    WHEN 'confirm' THEN PERFORM simulation.confirm(word[2], simulation.full_name(word[3]));
    WHEN 'discover' THEN
        PERFORM simulation.discover(word[2], simulation.full_name(word[3]), word[4] = 'update');

    -- These change nothing but the user's own copy.
    WHEN 'copy' THEN
        PERFORM simulation.copy(word[2], simulation.full_name(word[3]), word[4]);
        RETURN;
    WHEN 'clone' THEN
        PERFORM simulation.clone(word[2], simulation.full_name(word[3]), word[4]);
        RETURN;
    WHEN 'read' THEN PERFORM simulation.read_draft(word[2]); RETURN;
    WHEN 'reset', 'unreset', 'declare', 'undeclare', 'delete', 'stop', 'start', 'rotate',
         'automate', 'reorder', 'bind', 'unbind', 'repoint', 'require', 'exclude', 'drop',
         'disable', 'enable', 'policy', 'backfill', 'lower', 'alias', 'unalias' THEN
        PERFORM simulation.edit(word[1], word[2], simulation.full_name(word[3]), word[4:]);
        RETURN;
    ELSE
        RAISE invalid_parameter_value USING MESSAGE = format('there is no step "%s"', step);
    END CASE;
    PERFORM simulation.check_unchanged();
END
$$;
