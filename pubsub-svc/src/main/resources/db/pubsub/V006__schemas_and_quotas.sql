-- Every definition that a schema has had. The resource holds the latest too.
CREATE TABLE pubsub.schema_version (
    schema  bigint REFERENCES pubsub.resource ON DELETE CASCADE,
    version integer,
    created timestamptz NOT NULL DEFAULT now(),
    -- A cellbus.v1.Schema.
    spec    bytea NOT NULL,
    PRIMARY KEY (schema, version)
);

-- Keeps a schema that a topic names from being deleted. The check waits for the commit, so a workspace can go whole.
CREATE TABLE pubsub.schema_binding (
    topic  bigint PRIMARY KEY REFERENCES pubsub.resource ON DELETE CASCADE,
    schema bigint NOT NULL REFERENCES pubsub.resource DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX ON pubsub.schema_binding (schema);

-- For workspaces with a quota on their rate: what they owe, and their recent rates, as of the time settled.
CREATE TABLE pubsub.publish_rate (
    workspace     bigint PRIMARY KEY REFERENCES pubsub.resource ON DELETE CASCADE,
    settled       timestamptz NOT NULL DEFAULT now(),
    messages_owed float8 NOT NULL DEFAULT 0,
    bytes_owed    float8 NOT NULL DEFAULT 0,
    message_rate  float8 NOT NULL DEFAULT 0,
    byte_rate     float8 NOT NULL DEFAULT 0
);

CREATE FUNCTION pubsub.seconds_since(moment timestamptz) RETURNS float8 LANGUAGE sql AS $$
    SELECT greatest(0, extract(epoch FROM clock_timestamp() - moment))::float8
$$;

-- Rates are averages over about ten seconds. The bounds keep the arithmetic from underflowing, which is an error.
CREATE FUNCTION pubsub.faded(rate float8, since timestamptz) RETURNS float8 LANGUAGE sql AS $$
    SELECT greatest(rate, 1e-9) * exp(-least(pubsub.seconds_since(since) / 10, 100))
$$;

-- Adds what a replica has let in, and returns what the workspace then owes. With no limit, nothing is owed.
CREATE FUNCTION pubsub.settle_rate(wanted bigint, messages bigint, message_limit bigint, bytes bigint, byte_limit bigint)
RETURNS TABLE (messages_owed float8, bytes_owed float8) LANGUAGE sql AS $$
    INSERT INTO pubsub.publish_rate SELECT id FROM pubsub.resource WHERE id = wanted ON CONFLICT DO NOTHING;
    UPDATE pubsub.publish_rate r
    SET messages_owed = sign(message_limit)
            * greatest(0, messages + greatest(0, r.messages_owed - message_limit * pubsub.seconds_since(settled))),
        bytes_owed = sign(byte_limit)
            * greatest(0, bytes + greatest(0, r.bytes_owed - byte_limit * pubsub.seconds_since(settled))),
        message_rate = pubsub.faded(message_rate, settled) + messages / 10.0,
        byte_rate = pubsub.faded(byte_rate, settled) + bytes / 10.0,
        settled = clock_timestamp()
    WHERE workspace = wanted
    RETURNING r.messages_owed, r.bytes_owed;
$$;

CREATE FUNCTION pubsub.workspace_bytes(wanted bigint) RETURNS bigint LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    LOCK TABLE pubsub.batch IN ACCESS SHARE MODE;
    RETURN (SELECT coalesce(sum(hot + warm + cold), 0)
            FROM pubsub.resource r JOIN pubsub.retention written ON written.topic = r.id, pubsub.stored_bytes(r.id)
            WHERE r.parent = wanted);
END $$;
