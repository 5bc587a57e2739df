-- The hot tier. A batch's bytes are either in data, or at a position in an object. Rows are only ever added, to one
-- slot, while the other is offloaded and then truncated.
CREATE TABLE pubsub.batch (
    topic          bigint NOT NULL,
    end_offset     bigint NOT NULL,
    epoch          bigint NOT NULL,
    time_millis    bigint NOT NULL,
    producer       bigint NOT NULL,
    sequence       bigint NOT NULL,
    producer_epoch integer NOT NULL,
    part           integer NOT NULL,
    count          integer NOT NULL,
    size           integer NOT NULL,
    checksum       integer NOT NULL,
    object_offset  integer NOT NULL,
    slot           smallint NOT NULL,
    -- The object also holds another topic's bytes.
    shared         boolean NOT NULL,
    object         uuid,
    ids            bytea,
    data           bytea,
    PRIMARY KEY (topic, part, end_offset, slot)
) PARTITION BY LIST (slot);
ALTER TABLE pubsub.batch ALTER ids SET STORAGE EXTERNAL, ALTER data SET STORAGE EXTERNAL;
CREATE INDEX ON pubsub.batch (object) WHERE object IS NOT NULL;
-- A vacuum would only write what is about to be truncated, and hold the lock that truncating needs.
CREATE TABLE pubsub.batch_0 PARTITION OF pubsub.batch FOR VALUES IN (0)
    WITH (toast_tuple_target = 8160, autovacuum_enabled = false, toast.autovacuum_enabled = false);
CREATE TABLE pubsub.batch_1 PARTITION OF pubsub.batch FOR VALUES IN (1)
    WITH (toast_tuple_target = 8160, autovacuum_enabled = false, toast.autovacuum_enabled = false);

CREATE TABLE pubsub.hot (
    -- The slot that takes new rows.
    slot    smallint PRIMARY KEY,
    -- Set while the other slot is being offloaded: what flushed will become.
    closed  timestamptz,
    -- No row that was committed before this time is left.
    flushed timestamptz NOT NULL
);
INSERT INTO pubsub.hot VALUES (0, NULL, 'epoch');

-- Segments hold a partition's offsets from start_offset up to tiered_offset, and hot rows all from there on.
CREATE TABLE pubsub.partition (
    topic            bigint REFERENCES pubsub.resource ON DELETE CASCADE,
    part             integer,
    start_offset     bigint NOT NULL DEFAULT 0,
    tiered_offset    bigint NOT NULL DEFAULT 0,
    -- The publish time, and the producers, as of tiered_offset.
    tiered_millis    bigint NOT NULL DEFAULT 0,
    producers        bytea NOT NULL DEFAULT '',
    -- When messages were last removed, and an offset above them all. Replicas drop what they have cached.
    changed          timestamptz,
    changed_below    bigint NOT NULL DEFAULT 0,
    -- When the segments next need a look, and what the last compaction covered and left for later.
    rewrite_at       timestamptz,
    compacted_offset bigint NOT NULL DEFAULT 0,
    compact_millis   bigint NOT NULL DEFAULT 9223372036854775807,
    last_error       text,
    PRIMARY KEY (topic, part)
);
CREATE INDEX ON pubsub.partition (changed) WHERE changed IS NOT NULL;
CREATE INDEX ON pubsub.partition (rewrite_at) WHERE rewrite_at IS NOT NULL;

-- The warm and cold tiers. The index says where in the object store each stretch of offsets lies.
CREATE TABLE pubsub.segment (
    id           bigint PRIMARY KEY,
    workspace    bigint NOT NULL,
    topic        bigint NOT NULL,
    first_offset bigint NOT NULL,
    end_offset   bigint NOT NULL,
    first_millis bigint NOT NULL,
    last_millis  bigint NOT NULL,
    bytes        bigint NOT NULL,
    messages     bigint NOT NULL,
    part         integer NOT NULL,
    -- What else its objects may hold: 0 nothing, 1 more of the topic, 2 other topics of the workspace.
    sharing      smallint NOT NULL,
    format       smallint NOT NULL,
    cold         boolean NOT NULL,
    index        bytea NOT NULL,
    UNIQUE (topic, part, end_offset)
);
CREATE INDEX ON pubsub.segment (topic, part, last_millis, end_offset) WHERE messages > 0;
CREATE INDEX ON pubsub.segment (topic, part, end_offset) WHERE NOT cold;
CREATE INDEX ON pubsub.segment (workspace, sharing, first_millis) WHERE sharing > 0;

CREATE TABLE pubsub.segment_object (
    segment bigint,
    object  uuid,
    PRIMARY KEY (segment, object)
);
CREATE INDEX ON pubsub.segment_object (object);

-- The message ids of offloaded batches, for as long as the dedup window needs them.
CREATE TABLE pubsub.offloaded_ids (
    topic          bigint,
    first_offset   bigint,
    time_millis    bigint NOT NULL,
    expires_millis bigint NOT NULL,
    part           integer,
    ids            bytea NOT NULL,
    PRIMARY KEY (topic, part, first_offset)
);
ALTER TABLE pubsub.offloaded_ids ALTER ids SET STORAGE EXTERNAL;
CREATE INDEX ON pubsub.offloaded_ids (expires_millis);

-- Each time a replica takes a partition, it names the run of offsets that it will write.
CREATE TABLE pubsub.epoch (
    topic        bigint REFERENCES pubsub.resource ON DELETE CASCADE,
    part         integer,
    first_offset bigint,
    name         bigint NOT NULL,
    PRIMARY KEY (topic, part, first_offset)
);

-- Objects that perhaps nothing refers to: registered by a holder for upload, or left by a batch or a segment.
CREATE TABLE pubsub.loose_object (
    object uuid,
    since  timestamptz DEFAULT clock_timestamp(),
    cold   boolean NOT NULL DEFAULT false,
    holder bigint,
    PRIMARY KEY (object, since)
);
CREATE INDEX ON pubsub.loose_object (since) WHERE holder IS NULL;

CREATE FUNCTION pubsub.release_object(released uuid) RETURNS void LANGUAGE sql AS $$
    UPDATE pubsub.loose_object SET holder = NULL, since = clock_timestamp() WHERE object = released AND holder IS NOT NULL
$$;

-- These functions fix their plans: one chosen while a table is still small would scan it. A truncated slot looks
-- empty even to an older snapshot, so those that read across tiers lock the hot one before they take theirs.

-- An object stays registered until the last of its batches commits.
CREATE FUNCTION pubsub.append_batches(me bigint, completed_objects uuid[], shared_objects uuid[],
    topics bigint[], parts integer[], ends bigint[], counts integer[],
    epochs bigint[], times bigint[], producers bigint[], producer_epochs integer[], sequences bigint[],
    sizes integer[], checksums integer[], objects uuid[], object_offsets integer[], id_lists bytea[], datas bytea[])
RETURNS integer[]
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    lost integer[] := pubsub.fence(me, topics, parts);
BEGIN
    INSERT INTO pubsub.batch
    SELECT t, e, ep, tm, pr, sq, pe, p, c, sz, cs, oo, (SELECT slot FROM pubsub.hot),
           (o = ANY (shared_objects)) IS TRUE, o, i, d
    FROM (SELECT unnest(topics) AS t, unnest(ends) AS e, unnest(epochs) AS ep, unnest(times) AS tm,
                 unnest(producers) AS pr, unnest(sequences) AS sq, unnest(producer_epochs) AS pe, unnest(parts) AS p,
                 unnest(counts) AS c, unnest(sizes) AS sz, unnest(checksums) AS cs, unnest(object_offsets) AS oo,
                 unnest(objects) AS o, unnest(id_lists) AS i, unnest(datas) AS d,
                 generate_series(1, cardinality(parts)) AS n) batches
    WHERE n <> ALL (lost);
    IF lost = '{}' AND completed_objects <> '{}' THEN
        DELETE FROM pubsub.loose_object WHERE object = ANY (completed_objects) AND holder = me;
    END IF;
    RETURN lost;
END $$;

-- Hot batches from the one that holds an offset, until they pass max_bytes. The first always comes.
CREATE FUNCTION pubsub.read_hot(wanted_topic bigint, wanted_part integer, from_offset bigint, max_bytes bigint,
    with_data boolean) RETURNS SETOF pubsub.batch
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
    SET jit = off AS $$
DECLARE
    b pubsub.batch;
    bytes bigint := 0;
BEGIN
    FOR b IN SELECT * FROM pubsub.batch WHERE topic = wanted_topic AND part = wanted_part AND end_offset > from_offset
             ORDER BY end_offset LOOP
        IF with_data THEN
            EXIT WHEN bytes > 0 AND bytes + b.size > max_bytes;
            bytes := bytes + 100 + b.size;
            b.ids := NULL;
        ELSE
            EXIT WHEN bytes > max_bytes;
            bytes := bytes + 100 + coalesce(octet_length(b.ids), 0);
            b.data := NULL;
        END IF;
        RETURN NEXT b;
    END LOOP;
END $$;

-- The partition's start, then the segments or else the hot batches that hold what follows an offset. Nothing comes
-- for a topic that is gone. Only a segment has a format, and its data is its index.
CREATE FUNCTION pubsub.read_log(wanted_topic bigint, wanted_part integer, from_offset bigint, max_bytes bigint)
RETURNS TABLE (first bigint, last_end bigint, epoch_name bigint, millis bigint, in_object uuid, at_position integer,
               length integer, crc integer, data_format smallint, content bytea)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
    SET jit = off AS $$
DECLARE
    piece record;
    total bigint := 0;
BEGIN
    LOCK TABLE pubsub.batch IN ACCESS SHARE MODE;
    FOR piece IN
        SELECT p.start_offset, s.* FROM pubsub.partition p LEFT JOIN LATERAL (
            SELECT first_offset, end_offset, bytes, format, index FROM pubsub.segment
            WHERE topic = p.topic AND part = p.part AND end_offset > greatest(from_offset, p.start_offset)
            ORDER BY end_offset LIMIT 8) s ON true
        WHERE p.topic = wanted_topic AND p.part = wanted_part
    LOOP
        IF first IS NULL THEN
            first := piece.start_offset;
            RETURN NEXT;
        END IF;
        IF piece.format IS NULL THEN
            RETURN QUERY SELECT end_offset - count, end_offset, epoch, time_millis, object, object_offset, size,
                                checksum, NULL::smallint, data
                         FROM pubsub.read_hot(wanted_topic, wanted_part, greatest(from_offset, first), max_bytes, true);
            RETURN;
        END IF;
        first := piece.first_offset;
        last_end := piece.end_offset;
        data_format := piece.format;
        content := piece.index;
        RETURN NEXT;
        total := total + piece.bytes;
        EXIT WHEN total >= max_bytes;
    END LOOP;
END $$;

-- A slot is truncated only after tiered_offset has passed its rows, so the second look finds what the first misses.
CREATE FUNCTION pubsub.end_offset(wanted_topic bigint, wanted_part integer) RETURNS bigint
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
    SET jit = off AS $$
DECLARE
    hot_end bigint := (SELECT end_offset FROM pubsub.batch WHERE topic = wanted_topic AND part = wanted_part
                       ORDER BY end_offset DESC LIMIT 1);
BEGIN
    RETURN greatest(0, hot_end,
                    (SELECT tiered_offset FROM pubsub.partition WHERE topic = wanted_topic AND part = wanted_part));
END $$;

CREATE FUNCTION pubsub.hot_time_at(wanted_topic bigint, wanted_part integer, wanted_offset bigint) RETURNS bigint
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
    SET jit = off AS $$
BEGIN
    RETURN (SELECT time_millis FROM pubsub.batch
            WHERE topic = wanted_topic AND part = wanted_part AND end_offset > wanted_offset
            ORDER BY end_offset LIMIT 1);
END $$;

-- When the first message from an offset on was published, or NULL past the end. For one in a segment it is only
-- that segment's first time.
CREATE FUNCTION pubsub.time_at(wanted_topic bigint, wanted_part integer, wanted_offset bigint,
    OUT millis bigint, OUT exact boolean)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    LOCK TABLE pubsub.batch IN ACCESS SHARE MODE;
    SELECT coalesce(s.first_millis, pubsub.hot_time_at(topic, part, greatest(wanted_offset, start_offset, tiered_offset))),
           s.exact
    INTO millis, exact
    FROM pubsub.partition p LEFT JOIN LATERAL (
        SELECT first_millis, first_offset >= greatest(wanted_offset, p.start_offset) OR first_millis = last_millis AS exact
        FROM pubsub.segment
        WHERE topic = p.topic AND part = p.part AND end_offset > greatest(wanted_offset, p.start_offset) AND messages > 0
        ORDER BY end_offset LIMIT 1) s ON true
    WHERE topic = wanted_topic AND part = wanted_part;
    exact := coalesce(exact, true);
END $$;

-- The first offset published at or after a time; or, with a segment, where to look on from in its index. Times never
-- fall within a partition, so the hot tier needs no index on them.
CREATE FUNCTION pubsub.offset_at(wanted_topic bigint, wanted_part integer, millis bigint,
    OUT low bigint, OUT segment_first bigint, OUT segment_format smallint, OUT segment_index bytea)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    high bigint;
    middle bigint;
BEGIN
    LOCK TABLE pubsub.batch IN ACCESS SHARE MODE;
    SELECT greatest(start_offset, coalesce(s.first_offset, tiered_offset)), s.first_offset, s.format, s.index
    INTO low, segment_first, segment_format, segment_index
    FROM pubsub.partition p LEFT JOIN LATERAL (
        SELECT first_offset, format, index FROM pubsub.segment
        WHERE topic = p.topic AND part = p.part AND last_millis >= millis AND messages > 0
        ORDER BY last_millis, end_offset LIMIT 1) s ON true
    WHERE topic = wanted_topic AND part = wanted_part;
    low := coalesce(low, 0);
    high := CASE WHEN segment_first IS NULL THEN pubsub.end_offset(wanted_topic, wanted_part) ELSE low END;
    WHILE low < high LOOP
        middle := (low + high) / 2;
        IF pubsub.hot_time_at(wanted_topic, wanted_part, middle) >= millis THEN
            high := middle;
        ELSE
            low := middle + 1;
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION pubsub.start_epoch(me bigint, wanted_topic bigint, wanted_part integer, new_name bigint,
    OUT first bigint, OUT last_millis bigint)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pubsub.fence(me, '{}', '{}');
    LOCK TABLE pubsub.batch IN ACCESS SHARE MODE;
    first := pubsub.end_offset(wanted_topic, wanted_part);
    last_millis := greatest(0, pubsub.hot_time_at(wanted_topic, wanted_part, first - 1),
                            (SELECT tiered_millis FROM pubsub.partition WHERE topic = wanted_topic AND part = wanted_part));
    -- If the topic has just been deleted, its lease has gone too, and the first write will say so.
    PERFORM FROM pubsub.resource WHERE id = wanted_topic FOR KEY SHARE;
    IF FOUND THEN
        INSERT INTO pubsub.partition (topic, part) VALUES (wanted_topic, wanted_part) ON CONFLICT DO NOTHING;
        INSERT INTO pubsub.retention (topic) VALUES (wanted_topic) ON CONFLICT DO NOTHING;
        INSERT INTO pubsub.epoch VALUES (wanted_topic, wanted_part, first, new_name)
        ON CONFLICT (topic, part, first_offset) DO UPDATE SET name = new_name;
    END IF;
END $$;
