-- A batch's bytes are either in data, or at a position in an object. Rows are only ever added.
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
    object_offset  integer NOT NULL,
    object         uuid,
    ids            bytea,
    data           bytea,
    PRIMARY KEY (topic, part, end_offset)
) WITH (toast_tuple_target = 8160);
ALTER TABLE pubsub.batch ALTER ids SET STORAGE EXTERNAL, ALTER data SET STORAGE EXTERNAL;
CREATE INDEX ON pubsub.batch (object) WHERE object IS NOT NULL;

-- Each time a replica takes a partition, it names the run of offsets that it will write.
CREATE TABLE pubsub.epoch (
    topic        bigint,
    part         integer,
    first_offset bigint,
    name         bigint NOT NULL,
    PRIMARY KEY (topic, part, first_offset)
);

-- Objects that perhaps no batch refers to: registered by a holder for upload, or left by a deleted topic.
CREATE TABLE pubsub.loose_object (
    object uuid,
    since  timestamptz DEFAULT clock_timestamp(),
    holder bigint,
    PRIMARY KEY (object, since)
);

-- These functions fix their plans: one chosen while a table is still small would scan it.

-- An object stays registered until the last of its batches commits.
CREATE FUNCTION pubsub.append_batches(me bigint, completed_objects uuid[],
    topics bigint[], parts integer[], ends bigint[], counts integer[],
    epochs bigint[], times bigint[], producers bigint[], producer_epochs integer[], sequences bigint[],
    sizes integer[], objects uuid[], object_offsets integer[], id_lists bytea[], datas bytea[]) RETURNS integer[]
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    lost integer[] := pubsub.fence(me, topics, parts);
BEGIN
    INSERT INTO pubsub.batch
    SELECT t, e, ep, tm, pr, sq, pe, p, c, sz, oo, o, i, d
    FROM (SELECT unnest(topics) AS t, unnest(ends) AS e, unnest(epochs) AS ep, unnest(times) AS tm,
                 unnest(producers) AS pr, unnest(sequences) AS sq, unnest(producer_epochs) AS pe, unnest(parts) AS p,
                 unnest(counts) AS c, unnest(sizes) AS sz, unnest(object_offsets) AS oo, unnest(objects) AS o,
                 unnest(id_lists) AS i, unnest(datas) AS d, generate_series(1, cardinality(parts)) AS n) batches
    WHERE n <> ALL (lost);
    IF lost = '{}' AND completed_objects <> '{}' THEN
        DELETE FROM pubsub.loose_object WHERE object = ANY (completed_objects) AND holder = me;
    END IF;
    RETURN lost;
END $$;

-- Batches from the one that holds an offset, until they pass max_bytes. The first always comes.
CREATE FUNCTION pubsub.read_batches(wanted_topic bigint, wanted_part integer, from_offset bigint, max_bytes bigint,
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

CREATE FUNCTION pubsub.end_offset(wanted_topic bigint, wanted_part integer) RETURNS bigint
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
    SET jit = off AS $$
BEGIN
    RETURN coalesce((SELECT end_offset FROM pubsub.batch WHERE topic = wanted_topic AND part = wanted_part
                     ORDER BY end_offset DESC LIMIT 1), 0);
END $$;

-- When the message at an offset was published, or NULL past the end.
CREATE FUNCTION pubsub.time_at(wanted_topic bigint, wanted_part integer, wanted_offset bigint) RETURNS bigint
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
    SET jit = off AS $$
BEGIN
    RETURN (SELECT time_millis FROM pubsub.batch
            WHERE topic = wanted_topic AND part = wanted_part AND end_offset > wanted_offset
            ORDER BY end_offset LIMIT 1);
END $$;

-- The first offset published at or after a time. Times never fall within a partition, so this needs no index.
CREATE FUNCTION pubsub.offset_at(wanted_topic bigint, wanted_part integer, millis bigint) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
DECLARE
    low bigint := 0;
    high bigint := pubsub.end_offset(wanted_topic, wanted_part);
    middle bigint;
BEGIN
    WHILE low < high LOOP
        middle := (low + high) / 2;
        IF pubsub.time_at(wanted_topic, wanted_part, middle) >= millis THEN
            high := middle;
        ELSE
            low := middle + 1;
        END IF;
    END LOOP;
    RETURN low;
END $$;

CREATE FUNCTION pubsub.start_epoch(me bigint, wanted_topic bigint, wanted_part integer, new_name bigint,
    OUT first bigint, OUT last_millis bigint)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pubsub.fence(me, '{}', '{}');
    first := pubsub.end_offset(wanted_topic, wanted_part);
    last_millis := coalesce(pubsub.time_at(wanted_topic, wanted_part, first - 1), 0);
    INSERT INTO pubsub.epoch VALUES (wanted_topic, wanted_part, first, new_name)
    ON CONFLICT (topic, part, first_offset) DO UPDATE SET name = new_name;
END $$;

-- Removes some of a deleted topic's rows, and returns whether it is done.
CREATE FUNCTION pubsub.purge_topic(gone bigint, max_rows integer) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    purged bigint;
BEGIN
    WITH removed AS (
        DELETE FROM pubsub.batch
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM pubsub.batch WHERE topic = gone LIMIT max_rows)) RETURNING object
    ), loosened AS (
        INSERT INTO pubsub.loose_object (object) SELECT DISTINCT object FROM removed WHERE object IS NOT NULL
    )
    SELECT count(*) INTO purged FROM removed;
    IF purged = 0 THEN
        DELETE FROM pubsub.epoch WHERE topic = gone;
    END IF;
    RETURN purged = 0;
END $$;
