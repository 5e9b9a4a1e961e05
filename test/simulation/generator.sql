-- Choosing steps. The choices depend on the seed and on the record, and so are the same on
-- every server.

CREATE UNLOGGED SEQUENCE simulation.dice MINVALUE 0;

CREATE FUNCTION simulation.seed(seed bigint) RETURNS bigint LANGUAGE sql
RETURN setval('simulation.dice', seed << 16);

-- From 0 to sides - 1: the leading bits of the MD5 of a counter.
CREATE FUNCTION simulation.roll(sides integer) RETURNS integer LANGUAGE sql
RETURN ('x' || left(md5(nextval('simulation.dice')::text), 7))::bit(28)::integer % sides;

CREATE FUNCTION simulation.chance(percent integer) RETURNS boolean LANGUAGE sql
RETURN simulation.roll(100) < percent;

CREATE FUNCTION simulation.pick(choices text[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN choices[1 + simulation.roll(greatest(cardinality(choices), 1))];
END
$$;

-- One of choices written "weight choice".
CREATE FUNCTION simulation.weigh(VARIADIC choices text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    choice text;
    total integer := 0;
BEGIN
    choices := array_remove(choices, NULL);
    FOREACH choice IN ARRAY choices LOOP
        total := total + split_part(choice, ' ', 1)::integer;
    END LOOP;
    total := simulation.roll(total);
    FOREACH choice IN ARRAY choices LOOP
        total := total - split_part(choice, ' ', 1)::integer;
        EXIT WHEN total < 0;
    END LOOP;
    RETURN substr(choice, strpos(choice, ' ') + 1);
END
$$;

-- The live bindings, and the entries whose fields are missing.
CREATE VIEW simulation.bindings AS
SELECT name AS task, b.*, agent.is_disabled(model -> 'shards') AS task_disabled
FROM simulation.seen, unnest((reading).bindings) b;

CREATE VIEW simulation.waiting AS
SELECT s.name AS task, e.*, e = ANY ((reading).held) AS is_held, awaits_schema
FROM simulation.seen s, unnest((reading).entries) e JOIN simulation.collections k ON k.name = source
WHERE field <> ALL (usable) AND field <> 'typo';

CREATE FUNCTION simulation.any_policy() RETURNS text LANGUAGE sql
RETURN simulation.weigh('4 backfill', '2 abort', '2 disableBinding', '2 disableTask');

CREATE FUNCTION simulation.any_collection() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce(simulation.pick(ARRAY(
        SELECT simulation.short_name(source) FROM simulation.bindings ORDER BY 1)), 'orders');
END
$$;

-- A field of a collection, perhaps its nested one or its renamed column.
CREATE FUNCTION simulation.any_field(collection text, with_alias boolean) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    RETURN simulation.pick(coalesce((
        SELECT fields || fields[4:] || CASE WHEN with_alias AND 'r' = ANY (declared) THEN '{r}'::text[] END
        FROM simulation.collections WHERE name = collection), '{a,b,c}'));
END
$$;

-- The specs that a history begins with.
CREATE FUNCTION simulation.choose_scene() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    kind text := simulation.weigh('36 one binding', '30 two bindings', '12 two tenants',
                                  '9 another tenant', '7 database', '6 files');
    steps text[] := '{create orders, infer orders a b c}';
    shape text := simulation.weigh('56 plain', '24 nested', '20 renamed');
    place text;
    field text;
BEGIN
    IF kind = 'files' THEN
        RETURN '{create uploads, mode off, create files}'::text[]
            || simulation.choose_file_edit('first') || '{save first, finish}'::text[]
            || CASE WHEN simulation.chance(80) THEN '{mode enforce}'::text[] END;
    END IF;

    steps := steps || CASE kind WHEN 'two bindings' THEN '{create users, infer users a b c}'
                                WHEN 'database' THEN '{create database}' END::text[]
                   || 'finish'::text
                   || CASE shape
                      WHEN 'nested' THEN ARRAY['infer orders n/x', 'finish', CASE WHEN
                          simulation.chance(70) THEN 'declare first orders n' END, 'save first', 'finish']
                      WHEN 'renamed' THEN '{alias first orders, save first, finish}' END;
    FOREACH place IN ARRAY CASE kind
        WHEN 'two bindings' THEN '{first warehouse t1, first warehouse t2}'
        WHEN 'two tenants' THEN '{first warehouse t1, theirs mirror t1}'
        WHEN 'another tenant' THEN '{theirs mirror t1}'
        ELSE '{first warehouse t1}' END::text[]
    LOOP
        steps := steps || format('bind %s %s', place,
                                 CASE WHEN place LIKE '%t2' AND simulation.chance(50)
                                      THEN 'users' ELSE 'orders' END)
                       || format('policy %s %s', place, CASE WHEN shape = 'nested' AND simulation.chance(60)
                                                        THEN 'backfill' ELSE simulation.any_policy() END)
                       || CASE WHEN shape = 'nested' AND simulation.chance(50)
                               THEN format('depth %s 2', place) END;
        FOREACH field IN ARRAY '{a,b,c}'::text[] || CASE WHEN place LIKE '%t1' THEN
            CASE shape WHEN 'nested' THEN '{n/x}' WHEN 'renamed' THEN '{r}' END::text[] END
        LOOP
            steps := steps || nullif(format(simulation.weigh(
                '5 require %s %s v0', '3 exclude %s %s',
                CASE field WHEN 'n/x' THEN '3 exclude %s %s' ELSE '2 ' END), place, field), '');
        END LOOP;
    END LOOP;
    RETURN array_remove(steps || ARRAY[
        'save first', CASE WHEN kind LIKE '%tenant%' THEN 'save theirs' END, 'finish',
        CASE WHEN simulation.chance(8) THEN 'lenient' END,
        CASE WHEN simulation.chance(45) THEN 'grace acme 0' END,
        CASE WHEN kind LIKE '%tenant%' AND simulation.chance(45) THEN 'grace beta 0' END], NULL);
END
$$;

CREATE FUNCTION simulation.choose_file_edit(draft text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN format(simulation.weigh(
        '4 bind %s files %s uploads', '3 unbind %s files %s', '1 disable %s files %s',
        '1 enable %s files %s', '1 backfill %s files %s', '1 reorder %s files',
        '2 automate %s files add', '2 automate %s files update'),
        draft, simulation.pick('{bucket/x/, bucket/y/, bucket/}'));
END
$$;

CREATE FUNCTION simulation.choose_task_edit(draft text, task text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    b simulation.bindings;
    resources text[] := ARRAY(SELECT resource FROM simulation.bindings x
                              WHERE x.task = simulation.full_name(choose_task_edit.task)
                              ORDER BY 1);
    chosen text := coalesce(simulation.pick(resources), 't1');
BEGIN
    SELECT * INTO b FROM simulation.bindings x
    WHERE (x.task, x.resource) = (simulation.full_name(choose_task_edit.task), chosen);
    RETURN format(simulation.weigh(
        '16 require %1$s %2$s %3$s v%4$s', '9 exclude %1$s %2$s %3$s', '9 drop %1$s %2$s %3$s',
        '1 require %1$s %2$s typo v0', '8 rotate %1$s s%4$s', '4 policy %1$s %2$s %5$s',
        '3 backfill %1$s %2$s', CASE WHEN b.backfill > 0 THEN '3 lower %1$s %2$s' END,
        '3 unbind %1$s %2$s', '1 delete %1$s', '4 carry %1$s %2$s %3$s v%4$s', '9 rename %1$s %2$s %7$s',
        CASE WHEN b.held IS NOT NULL THEN '8 strip %1$s %2$s' END,
        CASE WHEN NOT b.runs THEN '8 mangle %1$s %2$s' END,
        CASE WHEN task <> 'mirror' THEN '6 move %1$s %2$s' END,
        CASE WHEN NOT b.runs AND NOT b.task_disabled THEN '40 enable %1$s %2$s' ELSE '8 disable %1$s %2$s' END,
        CASE WHEN b.task_disabled THEN '40 start %1$s' ELSE '4 stop %1$s' END,
        CASE cardinality(resources) WHEN 0 THEN '200 bind %1$s t1 orders'
                                    WHEN 1 THEN '2 bind %1$s t2 orders' ELSE '8 reorder %1$s' END,
        CASE WHEN cardinality(resources) > 1 THEN '4 repoint %1$s %2$s %6$s' END),
        draft || ' ' || task, chosen, simulation.any_field(b.source, true), simulation.roll(100),
        simulation.any_policy(), simulation.any_collection(),
        simulation.pick(array_remove('{t1,t2,t2,t3}', chosen)));
END
$$;

-- A user sends their draft, or keeps it for later. Often the agent is quick.
CREATE FUNCTION simulation.choose_sending(draft text) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN string_to_array(replace(simulation.weigh(
        '34 save @,commit @', '17 save @,validate @', '10 save @', '8 push @,commit @', '5 push @',
        '8 test @,commit @', '4 test @',
        '3 test @,save @', '1 save @,save @', '10 ',
        '5 test @,read @,commit @,write-back @,save @,commit @', '2 test @,read @,commit @,write-back @',
        '2 test @,read @', '1 save @,read @,write-back @',
        '3 test @,read @,commit @,next @,save @,commit @', '3 read @,test @,next @,commit @,save @,commit @',
        '1 read @,save @,next @', '1 read @'), '@', draft), ',');
END
$$;

-- Mostly a fresh draft, but sometimes one that has specs, and may even be queued.
CREATE FUNCTION simulation.choose_draft(OUT draft text, OUT steps text[]) LANGUAGE plpgsql AS $$
DECLARE
    used text[] := ARRAY(SELECT c.draft FROM simulation.copies c);
BEGIN
    FOREACH draft IN ARRAY '{first, second, third}'::text[] LOOP
        IF draft <> ALL (used) OR simulation.chance(10) THEN
            RETURN;
        END IF;
    END LOOP;
    draft := 'first';
    steps := '{discard first}';
END
$$;

CREATE FUNCTION simulation.choose_reset() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    d record := simulation.choose_draft();
    collection text := simulation.any_collection();
    has_task boolean := EXISTS (SELECT FROM simulation.bindings WHERE task = 'acme/warehouse');
    aborts text := (SELECT min(resource) FROM simulation.bindings
                    WHERE task = 'acme/warehouse' AND policy = 'abort');
    has_capture boolean := EXISTS (SELECT FROM simulation.seen WHERE name = 'acme/database');
    origin text := simulation.weigh('6 dashboard', '3 git',
                                    CASE WHEN has_capture THEN '24 controller' END);
BEGIN
    IF origin = 'controller' THEN
        RETURN ARRAY['change-key', 'auto-discover database',
                     simulation.weigh('3 commit database', '1 validate database')];
    END IF;
    RETURN d.steps || ARRAY[
        format('copy %s %s %s', d.draft, collection, origin),
        format('reset %s %s', d.draft, collection),
        CASE WHEN simulation.chance(25)
             THEN format('reset %s %s', d.draft, simulation.any_collection()) END,
        CASE WHEN has_capture THEN format('copy %s database dashboard', d.draft) END,
        CASE WHEN has_task AND origin = 'git' THEN format('copy %s warehouse git', d.draft) END,
        CASE WHEN has_task AND origin = 'git' AND simulation.chance(30)
             THEN format('lower %s warehouse t1', d.draft) END,
        CASE WHEN aborts IS NOT NULL THEN nullif(format(simulation.weigh(
            '4 backfill %s warehouse %s', '5 accept warehouse', '1 '), d.draft, aborts), '') END,
        CASE WHEN has_task AND simulation.chance(20)
             THEN simulation.choose_task_edit(d.draft, 'warehouse') END]
        || simulation.choose_sending(d.draft);
END
$$;

CREATE FUNCTION simulation.choose_edit() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    d record := simulation.choose_draft();
    task text := coalesce(simulation.pick(ARRAY(
        SELECT simulation.short_name(name) FROM simulation.seen
        WHERE name IN ('acme/warehouse', 'acme/annex', 'beta/mirror') ORDER BY 1)), 'warehouse');
BEGIN
    IF task = 'mirror' THEN
        d.draft := 'theirs';
        d.steps := CASE WHEN simulation.chance(70) THEN '{discard theirs}'::text[] END;
    END IF;
    RETURN d.steps || ARRAY[
        format('copy %s %s %s', d.draft, task,
               simulation.weigh('5 dashboard', '2 flowctl', '3 git')),
        simulation.choose_task_edit(d.draft, task)] || simulation.choose_sending(d.draft);
END
$$;

-- A user takes a copy while a field is missing, and sends it after that field has returned.
CREATE FUNCTION simulation.choose_stale_edit() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    d record := simulation.choose_draft();
    held text[] := string_to_array(simulation.pick(ARRAY(
        SELECT concat_ws(' ', simulation.short_name(task), simulation.short_name(source),
                         replace(field, 'r', 'c'))
        FROM simulation.waiting ORDER BY 1)), ' ');
    origin text := simulation.weigh('3 dashboard', '2 flowctl');
BEGIN
    IF held IS NULL THEN
        RETURN NULL;
    ELSIF held[1] = 'mirror' THEN
        d.draft := 'theirs';
        d.steps := '{discard theirs}';
    END IF;
    RETURN d.steps || ARRAY[
        format('copy %s %s %s', d.draft, held[1], origin),
        simulation.choose_task_edit(d.draft, held[1]),
        format('infer %s %s', held[2], held[3]), 'commit ' || held[2],
        CASE WHEN simulation.chance(50) THEN 'commit ' || held[1] END]
        || simulation.choose_sending(d.draft);
END
$$;

-- A user copies a task, or renames it.
CREATE FUNCTION simulation.choose_cloning() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    d record := simulation.choose_draft();
    task text := (SELECT simulation.short_name(max(b.task)) FROM simulation.bindings b
                  WHERE b.task LIKE 'acme/%');
BEGIN
    RETURN d.steps || ARRAY[
        format('clone %s %s %s', d.draft, task, simulation.weigh('3 flowctl', '2 git')),
        CASE WHEN simulation.chance(55) THEN format('delete %s %s', d.draft, task) END]
        || simulation.choose_sending(d.draft);
END
$$;

CREATE FUNCTION simulation.choose_declaration() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    d record := simulation.choose_draft();
    collection text := simulation.any_collection();
    field text := simulation.pick('{a,b,c}');
    is_declared boolean := (SELECT field = ANY (declared) FROM simulation.collections
                            WHERE name = simulation.full_name(collection));
    has_alias boolean := 'r' = ANY ((simulation.collection(simulation.full_name(collection))).declared);
BEGIN
    RETURN d.steps || format(CASE WHEN simulation.chance(20)
                                  THEN CASE WHEN has_alias THEN 'unalias' ELSE 'alias' END || ' %s %s'
                                  WHEN is_declared THEN 'undeclare %s %s %s' ELSE 'declare %s %s %s' END,
                             d.draft, collection, field)
        || simulation.choose_sending(d.draft);
END
$$;

-- A user goes back to a draft that they have, perhaps to turn its reset off.
CREATE FUNCTION simulation.choose_return() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    label text := simulation.pick(ARRAY(SELECT DISTINCT draft FROM simulation.copies ORDER BY 1));
BEGIN
    IF simulation.is_queued(label) AND simulation.chance(75) THEN
        RETURN ARRAY['commit ' || label];
    END IF;
    RETURN CASE WHEN simulation.chance(35) THEN ARRAY(
               SELECT format('unreset %s %s', label, simulation.short_name(name))
               FROM simulation.copies WHERE draft = label AND model ->> 'reset' = 'true'
               ORDER BY name) END
        || CASE WHEN EXISTS (SELECT FROM simulation.readouts WHERE draft = label)
                     AND simulation.chance(70) THEN simulation.pick('{write-back, next}') || ' ' || label END
        || simulation.choose_sending(label);
END
$$;

CREATE FUNCTION simulation.choose_inference() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    collection text := simulation.any_collection();
    field text := simulation.any_field(simulation.full_name(collection), false);
BEGIN
    RETURN ARRAY[
        rtrim(format(simulation.weigh('4 infer %s a b c', '10 infer %s %s',
                                      '5 infer %s', '2 infer %s *',
                                      CASE field WHEN 'n/x' THEN '8 infer %s n' ELSE '2 prune %s %s' END),
                     collection, field)),
        nullif(format(simulation.weigh('7 commit %s', '2 validate %s', '1 '), collection), '')];
END
$$;

CREATE FUNCTION simulation.choose_for_files() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    d record := simulation.choose_draft();
BEGIN
    CASE simulation.weigh('6 auto-discover', '4 discover', '5 edit', '3 other')
    WHEN 'auto-discover' THEN
        RETURN ARRAY['auto-discover files', simulation.weigh('1 commit files', '1 validate files')];
    WHEN 'discover' THEN
        RETURN d.steps || ARRAY[
            CASE WHEN simulation.chance(40) THEN simulation.choose_file_edit(d.draft) END,
            format('discover %s files %s', d.draft, simulation.pick('{add, update}'))]
            || simulation.choose_sending(d.draft);
    WHEN 'edit' THEN
        RETURN d.steps || ARRAY[
            format('copy %s files %s', d.draft, simulation.pick('{dashboard, flowctl}')),
            simulation.choose_file_edit(d.draft)] || simulation.choose_sending(d.draft);
    ELSE
        RETURN ARRAY[simulation.weigh(
            '3 sweep', '2 touch files', '4 mode enforce', '1 mode observe', '1 mode off')];
    END CASE;
END
$$;

-- Starts a touch that the next step may overtake.
CREATE FUNCTION simulation.touch_of(task text) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY['touch ' || simulation.short_name(task), 'validate ' || simulation.short_name(task)];

-- The operator gives up an entry whose field is missing, or blocks a field.
CREATE FUNCTION simulation.choose_amendment(reader text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    collection text := simulation.any_collection();
BEGIN
    RETURN CASE WHEN simulation.chance(40) THEN simulation.touch_of(reader) END || format(
        simulation.weigh('3 release %1$s', '4 release %1$s %3$s', '2 release %1$s %3$s %2$s',
                         '1 release %2$s r', '5 exclude-field %1$s %2$s %3$s',
                         '3 exclude-field %1$s %2$s n/x', '1 accept %1$s'),
        simulation.short_name(reader), collection, simulation.any_field(simulation.full_name(collection), false));
END
$$;

-- The dashboard's page is loaded before or during a Test that moves entries, and Next is pressed on
-- the other side of it.
CREATE FUNCTION simulation.choose_dashboard(lacks boolean) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    d record := simulation.choose_draft();
BEGIN
    RETURN d.steps || string_to_array(replace(
        'copy @ warehouse dashboard,'
        || CASE WHEN lacks THEN simulation.pick('{"infer orders a b c n/x,commit orders,", "declare @ orders a,"}')
                ELSE 'reset @ orders,' END
        || simulation.pick('{"read @,test @,next @,commit @", "test @,read @,commit @,next @"}'),
        '@', d.draft), ',') || simulation.choose_sending(d.draft);
END
$$;

-- A schema comes that lacks the waiting fields, and its reader is built with it.
CREATE FUNCTION simulation.schema_without(reader text, fields text) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN ARRAY['infer orders' || fields, 'commit orders', 'commit ' || simulation.short_name(reader)];

-- A user rearranges a task that a pause owes an entry, or that has a held one during a pause.
CREATE FUNCTION simulation.choose_rearrangement() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    d record := simulation.choose_draft();
    place text := simulation.pick(ARRAY(
        SELECT concat_ws(' ', d.draft, simulation.short_name(name), resource)
        FROM simulation.seen, unnest(owed || (reading).held) WHERE name LIKE 'acme/%' AND resource <> ''
        ORDER BY 1));
    edits text := simulation.weigh('3 move @', '3 rename @ t2', '2 rename @ t3', '3 strip @',
                                   '2 strip @,rename @ t2', '1 repoint @ users', '1 repoint @ orders');
BEGIN
    IF place IS NULL THEN
        RETURN NULL;
    END IF;
    RETURN d.steps || string_to_array(replace(edits, '@', place), ',') || simulation.choose_sending(d.draft);
END
$$;

-- A user submits an edit, and changes the draft again: after a Test, or while a Save is being built.
CREATE FUNCTION simulation.choose_second_thoughts(lacks boolean) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    d record := simulation.choose_draft();
    edits text[] := string_to_array(simulation.weigh(
        '3 paste @ warehouse t1 t3,unbind @ warehouse t3', '2 paste @ warehouse t1 t3,rename @ warehouse t3 t2',
        '1 paste @ warehouse t1 t3,unbind @ warehouse t1', '2 rename @ warehouse t1 t2,rename @ warehouse t2 t1',
        format('6 %s,%s', simulation.choose_task_edit('@', 'warehouse'),
               simulation.choose_task_edit('@', 'warehouse'))), ',');
BEGIN
    RETURN d.steps || string_to_array(replace(concat_ws(',',
        CASE WHEN NOT lacks OR simulation.chance(20) THEN 'reset @ orders' END, edits[1],
        format(simulation.weigh('3 test @,commit @,%s,save @', '4 save @,validate @,%s,read @',
                                '1 save @,validate @,%s,save @'), edits[2]),
        'commit @'), '@', d.draft), ',');
END
$$;

-- A pause may begin or end between any two steps.
CREATE FUNCTION simulation.interrupt(steps text[]) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    place integer;
BEGIN
    IF NOT simulation.chance(3) OR (simulation.seen('acme/files')).model IS NOT NULL THEN
        RETURN steps;
    END IF;
    place := simulation.roll(coalesce(cardinality(steps), 0) + 1);
    RETURN steps[:place] || CASE WHEN (simulation.world()).paused THEN 'resume' ELSE 'pause' END
        || steps[place + 1:];
END
$$;

-- The next few steps. The weights favour what could matter in the present state.
CREATE FUNCTION simulation.choose() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    busy text[] := simulation.busy();
    reader text := simulation.pick(ARRAY(SELECT b.task FROM simulation.bindings b ORDER BY 1));
    w simulation.world := simulation.world();
    tenant text := split_part(coalesce(reader, 'acme/'), '/', 1);
    lacks boolean := EXISTS (SELECT FROM simulation.collections WHERE NOT usable @> fields);
    waits record;
BEGIN
    IF busy <> '{}' AND simulation.chance(40) THEN
        RETURN ARRAY[simulation.weigh('2 load', '7 validate', '10 commit', '1 break')
                     || ' ' || simulation.pick(busy)];
    ELSIF (simulation.seen('acme/files')).model IS NOT NULL THEN
        RETURN simulation.choose_for_files();
    END IF;

    SELECT count(*) > 0 AS at_all, bool_or(is_held) AS held, bool_or(field = 'n/x') AS nested,
           bool_or(is_held AND NOT awaits_schema) AS on_the_clock
    INTO waits FROM simulation.waiting;
    CASE simulation.weigh(
        CASE WHEN lacks THEN '8 reset' ELSE '70 reset' END,
        CASE WHEN lacks THEN '24 inference' ELSE '3 inference' END,
        CASE WHEN waits.on_the_clock THEN '18 sweep' ELSE '3 sweep' END,
        CASE WHEN EXISTS (SELECT FROM simulation.copies) THEN '10 return' END,
        CASE WHEN reader IS NOT NULL THEN '9 touch' END,
        CASE WHEN reader IS NOT NULL THEN '3 refresh' END,
        CASE WHEN reader IS NOT NULL AND lacks THEN '9 amendment' END,
        CASE WHEN waits.at_all THEN '9 stale edit' END,
        CASE WHEN waits.held THEN '9 deadline' END,
        CASE WHEN reader = 'acme/warehouse' THEN '7 dashboard' END,
        CASE WHEN reader = 'acme/warehouse' THEN '9 second thoughts' END,
        CASE WHEN waits.at_all AND w.paused THEN '12 exposure' END,
        CASE WHEN waits.nested THEN '20 parent' END,
        CASE WHEN EXISTS (SELECT FROM simulation.bindings b WHERE b.task LIKE 'acme/%')
             THEN CASE WHEN lacks THEN '5 cloning' ELSE '1 cloning' END END,
        CASE WHEN w.paused THEN '18 resume' WHEN lacks THEN '7 pause' ELSE '3 pause' END,
        CASE WHEN NOT w.paused AND EXISTS (SELECT FROM simulation.seen WHERE behind) THEN '15 sweep' END,
        CASE WHEN waits.held AND w.paused OR EXISTS (SELECT FROM simulation.seen WHERE owed <> '{}')
             THEN '30 rearrangement' END,
        '36 edit', '7 declaration', '1 grace')
    WHEN 'reset' THEN RETURN simulation.choose_reset();
    WHEN 'inference' THEN RETURN simulation.choose_inference();
    WHEN 'edit' THEN RETURN simulation.choose_edit();
    WHEN 'declaration' THEN RETURN simulation.choose_declaration();
    WHEN 'return' THEN RETURN simulation.choose_return();
    WHEN 'stale edit' THEN RETURN simulation.choose_stale_edit();
    WHEN 'deadline' THEN
        RETURN simulation.schema_without(reader, '') || ARRAY[format('grace %s 0', tenant), 'sweep'];
    WHEN 'parent' THEN
        RETURN simulation.schema_without(reader, ' n') || '{infer orders n/x, validate orders}'::text[];
    WHEN 'cloning' THEN RETURN simulation.choose_cloning();
    WHEN 'rearrangement' THEN RETURN simulation.choose_rearrangement();
    WHEN 'pause' THEN RETURN '{pause}';
    WHEN 'resume' THEN RETURN '{resume}';
    WHEN 'dashboard' THEN RETURN simulation.choose_dashboard(lacks);
    WHEN 'second thoughts' THEN RETURN simulation.choose_second_thoughts(lacks);
    WHEN 'exposure' THEN
        RETURN simulation.schema_without(reader, '') || simulation.schema_without(reader, ' a b c');
    WHEN 'amendment' THEN RETURN simulation.choose_amendment(reader);
    WHEN 'touch' THEN RETURN simulation.touch_of(reader);
    WHEN 'refresh' THEN
        RETURN ARRAY[format('refresh %s k%s', simulation.short_name(reader), simulation.roll(100)),
                     'validate ' || simulation.short_name(reader)];
    WHEN 'sweep' THEN
        RETURN CASE WHEN waits.held AND simulation.chance(40) THEN simulation.touch_of(reader) END
            || ARRAY[CASE WHEN tenant <> ALL (w.overdue) AND simulation.chance(50)
                          THEN format('grace %s 0', tenant) END, 'sweep'];
    ELSE
        RETURN ARRAY[format('grace %s %s', tenant, CASE WHEN tenant = ANY (w.overdue) THEN 72 ELSE 0 END)];
    END CASE;
END
$$;

-- In most histories the fields that are still away come back.
CREATE FUNCTION simulation.choose_ending() RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    returns text[] := ARRAY(
        SELECT DISTINCT format('infer %s %s', simulation.short_name(source),
                               array_to_string(fields, ' '))
        FROM simulation.bindings JOIN simulation.collections ON name = source
        WHERE NOT usable @> fields ORDER BY 1);
BEGIN
    RETURN CASE WHEN returns = '{}' THEN '{rest}'
                ELSE CASE simulation.weigh('5 return', '2 late', '3 never')
                     WHEN 'return' THEN returns || 'rest'::text
                     WHEN 'late' THEN 'rest'::text || returns || 'rest'::text
                     ELSE '{rest}' END END;
END
$$;
