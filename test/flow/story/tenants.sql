-- Tenants and their users, and acting as one of them.

CREATE FUNCTION story.user_id(email text) RETURNS uuid LANGUAGE sql
RETURN (SELECT id FROM auth.users u WHERE u.email = user_id.email);

CREATE FUNCTION story.owner_of(name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN 'owner@' || split_part(name, '/', 1) || '.example';

-- Creates the user if need be. Bundles exist only on the newer host.
CREATE FUNCTION story.member(email text, prefix text, capability text DEFAULT 'admin',
                             bundles text[] DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM agent.transact(format(
        'INSERT INTO auth.users (email) VALUES (%1$L) ON CONFLICT DO NOTHING;
         INSERT INTO user_grants (user_id, object_role, capability %4$s)
         SELECT id, %2$L, %3$L %5$s FROM auth.users WHERE email = %1$L',
        email, prefix, capability,
        CASE WHEN bundles IS NOT NULL THEN ', bundles' END, ', ' || quote_literal(bundles)));
    RETURN email;
END
$$;

-- Gives the tasks and the admins of one prefix a capability on another.
CREATE FUNCTION story.share(prefix text, with_prefix text, capability text DEFAULT 'read')
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM agent.transact(format(
        'INSERT INTO role_grants (subject_role, object_role, capability) VALUES (%L, %L, %L)',
        with_prefix, prefix, capability));
    RETURN prefix;
END
$$;

CREATE FUNCTION story.tenant(name text) RETURNS text LANGUAGE sql AS $$
    SELECT story.share(name || '/', 'estuary_support/', 'admin');
    SELECT story.share(name || '/', name || '/', 'write');
    SELECT story.member(story.owner_of(name), name || '/');
$$;

-- One request through the API: a transaction under row-level security.
CREATE FUNCTION story.as_user(email text, statement text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    id uuid := story.user_id(email);
BEGIN
    IF id IS NULL THEN
        RAISE 'there is no user %', email;
    END IF;
    RETURN agent.transact(format('SET LOCAL request.jwt.claim.sub = %L; %s', id, statement),
                          'authenticated');
END
$$;
