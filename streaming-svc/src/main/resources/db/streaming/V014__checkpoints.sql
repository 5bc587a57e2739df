-- Rows are added and never updated. A query has one row here: each commit deletes the one before.
CREATE TABLE streaming.checkpoint (
    resource bigint REFERENCES streaming.resource ON DELETE CASCADE,
    sequence bigint,
    format   smallint NOT NULL,
    data     bytea NOT NULL,
    PRIMARY KEY (resource, sequence)
);

-- The state and the output that a checkpoint names by their entries. Both are compressed already.
CREATE TABLE streaming.piece (
    resource bigint REFERENCES streaming.resource ON DELETE CASCADE,
    output   boolean,
    entry    bigint,
    number   integer,
    data     bytea NOT NULL,
    PRIMARY KEY (resource, output, entry, number)
);
ALTER TABLE streaming.checkpoint ALTER data SET STORAGE EXTERNAL;
ALTER TABLE streaming.piece ALTER data SET STORAGE EXTERNAL;

-- The subscriptions that may exist in pubsub-svc for a query. A row outlives its query until its subscription is gone.
CREATE TABLE streaming.hold (
    query     bigint,
    name      text COLLATE "C",
    workspace text COLLATE "C" NOT NULL,
    PRIMARY KEY (query, name)
);

-- Whether the session has the resource's lease and, unless seen_version is 0, the resource has that version. Both hold
-- until the commit, so a put that has returned fences every later step of the version before it.
CREATE FUNCTION streaming.may_write(me bigint, of_resource bigint, seen_version bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF cardinality(streaming.fence(me, ARRAY[of_resource], '{0}')) > 0 THEN
        RETURN false;
    END IF;
    PERFORM FROM streaming.resource WHERE id = of_resource AND seen_version IN (0, version) FOR SHARE;
    RETURN FOUND;
END $$;

CREATE FUNCTION streaming.add_pieces(me bigint, of_resource bigint, seen_version bigint, outputs boolean[],
    entries bigint[], numbers integer[], contents bytea[]) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF NOT streaming.may_write(me, of_resource, seen_version) THEN
        RETURN false;
    END IF;
    INSERT INTO streaming.piece SELECT of_resource, unnest(outputs), unnest(entries), unnest(numbers), unnest(contents);
    RETURN true;
END $$;

CREATE FUNCTION streaming.drop_staged(me bigint, of_resource bigint, last_entry bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT streaming.may_write(me, of_resource, 0) THEN
        RETURN false;
    END IF;
    DELETE FROM streaming.piece WHERE resource = of_resource AND output IN (false, true) AND entry > last_entry;
    RETURN true;
END $$;

CREATE FUNCTION streaming.commit_step(me bigint, of_resource bigint, seen_version bigint, new_sequence bigint,
    new_format smallint, new_data bytea, old_snapshot bigint, new_snapshot bigint, sent_output bigint,
    outputs boolean[], entries bigint[], numbers integer[], contents bytea[]) RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    IF NOT streaming.add_pieces(me, of_resource, seen_version, outputs, entries, numbers, contents) THEN
        RETURN false;
    END IF;
    INSERT INTO streaming.checkpoint VALUES (of_resource, new_sequence, new_format, new_data);
    DELETE FROM streaming.checkpoint WHERE resource = of_resource AND sequence = new_sequence - 1;
    IF old_snapshot < new_snapshot THEN
        DELETE FROM streaming.piece
        WHERE resource = of_resource AND output = false AND entry >= old_snapshot AND entry < new_snapshot;
    END IF;
    IF sent_output > 0 THEN
        DELETE FROM streaming.piece WHERE resource = of_resource AND output = true AND entry = sent_output;
    END IF;
    RETURN true;
END $$;
