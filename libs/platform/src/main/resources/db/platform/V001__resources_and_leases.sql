-- Every service has these in its own schema. Migration numbers are unique across the repository.

CREATE TABLE ${schema}.resource (
    id        bigint PRIMARY KEY,
    workspace text COLLATE "C" NOT NULL,
    kind      text COLLATE "C" NOT NULL,
    name      text COLLATE "C" NOT NULL,
    parent    bigint REFERENCES ${schema}.resource ON DELETE CASCADE,
    version   bigint NOT NULL,
    spec      bytea NOT NULL,
    state     bytea NOT NULL,
    lookup    text COLLATE "C" UNIQUE,
    created   timestamptz NOT NULL,
    UNIQUE (workspace, kind, name)
);
CREATE INDEX ON ${schema}.resource (parent);

-- Counts changes to existing resources, so that replicas know when to drop their caches.
CREATE TABLE ${schema}.catalog (version bigint PRIMARY KEY);
INSERT INTO ${schema}.catalog VALUES (0);

-- One row for each session of a replica. Deleting it fences the session and frees its leases.
CREATE TABLE ${schema}.holder (
    id               bigint PRIMARY KEY,
    url              text NOT NULL,
    secret_hash      text NOT NULL,
    database_started timestamptz NOT NULL,
    expires          timestamptz NOT NULL
);

CREATE TABLE ${schema}.lease (
    resource bigint REFERENCES ${schema}.resource ON DELETE CASCADE,
    part     integer,
    holder   bigint NOT NULL REFERENCES ${schema}.holder ON DELETE CASCADE,
    PRIMARY KEY (resource, part)
);
CREATE INDEX ON ${schema}.lease (holder);

-- State that changes often. Rows are added and never updated, so an old snapshot elsewhere slows nothing.
CREATE TABLE ${schema}.journal (
    resource bigint,
    part     integer,
    sequence bigint,
    format   smallint NOT NULL,
    data     bytea NOT NULL,
    PRIMARY KEY (resource, part, sequence)
);

-- Makes this transaction's commit synchronous, whatever the server's default.
CREATE FUNCTION ${schema}.commit_durably() RETURNS boolean LANGUAGE sql AS $$
    SELECT CASE WHEN current_setting('synchronous_commit') IN ('off', 'local')
                THEN set_config('synchronous_commit', 'on', true) = 'on' ELSE true END
$$;

-- Raises unless the session is alive, and keeps it so until the commit. A restart of the database ends every
-- session, since the server that came back may be a standby without the last commits. Returns the positions,
-- from 1, of the given leases that the session does not hold. It is planned under its caller's settings.
CREATE FUNCTION ${schema}.fence(me bigint, resources bigint[], parts integer[]) RETURNS integer[]
LANGUAGE plpgsql AS $$
DECLARE
    lost integer[];
BEGIN
    SELECT ARRAY(SELECT n::integer FROM (SELECT unnest(resources) AS r, unnest(parts) AS p,
                                                generate_series(1, cardinality(parts)) AS n) wanted
                 WHERE (SELECT l.holder FROM ${schema}.lease l WHERE l.resource = r AND l.part = p)
                       IS DISTINCT FROM me)
    INTO lost FROM ${schema}.holder
    WHERE id = me AND database_started = pg_postmaster_start_time() AND ${schema}.commit_durably()
    FOR KEY SHARE;
    IF NOT FOUND THEN
        RAISE 'this replica was silent too long, or the database restarted';
    END IF;
    RETURN lost;
END $$;

-- A holder from before a restart of the database can write nothing, but until it notices it may serve from memory,
-- so its time must run out. One with a clear-text URL is on loopback, where it has seen its connections close.
CREATE FUNCTION ${schema}.is_alive(h ${schema}.holder) RETURNS boolean LANGUAGE sql AS $$
    SELECT h.expires > clock_timestamp() AND (h.database_started = pg_postmaster_start_time() OR h.url LIKE 'https:%')
$$;

-- Takes the lease unless a live session has it, and returns its holder. Deleting a dead holder waits for the
-- writes that it has under way, so whoever reads next sees all that it will ever store.
CREATE FUNCTION ${schema}.claim(me bigint, wanted bigint, wanted_part integer) RETURNS TABLE (id bigint, url text)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM ${schema}.fence(me, '{}', '{}');
    DELETE FROM ${schema}.holder h WHERE h.id <> me AND NOT ${schema}.is_alive(h);
    INSERT INTO ${schema}.lease VALUES (wanted, wanted_part, me) ON CONFLICT DO NOTHING;
    RETURN QUERY SELECT h.id, h.url FROM ${schema}.lease l JOIN ${schema}.holder h ON h.id = l.holder
                 WHERE l.resource = wanted AND l.part = wanted_part;
END $$;

-- An entry is a snapshot when it names the first of the entries that it replaces.
CREATE FUNCTION ${schema}.write_journal(me bigint, entry_format smallint, resources bigint[], parts integer[],
    sequences bigint[], replaces_from bigint[], entries bytea[]) RETURNS integer[]
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    lost integer[] := ${schema}.fence(me, resources, parts);
BEGIN
    INSERT INTO ${schema}.journal
    SELECT r, p, s, entry_format, e
    FROM (SELECT unnest(resources) AS r, unnest(parts) AS p, unnest(sequences) AS s, unnest(entries) AS e,
                 generate_series(1, cardinality(parts)) AS n) entry
    WHERE n <> ALL (lost);
    FOR n IN 1..cardinality(parts) LOOP
        IF replaces_from[n] < sequences[n] AND n <> ALL (lost) THEN
            DELETE FROM ${schema}.journal WHERE resource = resources[n] AND part = parts[n]
                AND sequence >= replaces_from[n] AND sequence < sequences[n];
        END IF;
    END LOOP;
    RETURN lost;
END $$;

-- The leases of the service's own workers hang on this row.
INSERT INTO ${schema}.resource VALUES (1, '', 'service', '${schema}', NULL, 1, '', '', NULL, now());
