-- What the workers need that offload, expire, rewrite, erase and collect.

CREATE TABLE pubsub.retention (
    topic        bigint PRIMARY KEY REFERENCES pubsub.resource ON DELETE CASCADE,
    check_at     timestamptz DEFAULT now(),
    -- For a topic with a size limit: the sum of its end offsets at the last check.
    seen_ends    bigint,
    -- A cursor is being placed, which the holds may not show yet.
    pinned_until timestamptz NOT NULL DEFAULT 'epoch',
    held_millis  bigint NOT NULL DEFAULT 0,
    last_error   text
);
CREATE INDEX ON pubsub.retention (check_at) WHERE check_at IS NOT NULL;
CREATE INDEX ON pubsub.retention (topic) WHERE seen_ends IS NOT NULL;

CREATE TABLE pubsub.erasure (
    id          bigint PRIMARY KEY,
    workspace   bigint NOT NULL,
    topic       bigint NOT NULL,
    topic_name  text NOT NULL,
    -- The numbers of Erasure.Scope and Erasure.State.
    scope       smallint NOT NULL,
    state       smallint NOT NULL DEFAULT 1,
    key_digest  bytea,
    -- A message can be dead-lettered until it is gone, so each pass that removes any is followed by one over the new
    -- dead letters: 1 it is needed, 2 it waits for the hot tier, 0 it has begun.
    next_pass   smallint NOT NULL DEFAULT 1,
    created     timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The state's work waits until the hot tier has been flushed as of this time.
    needs_flush timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- When it entered its state.
    since       timestamptz NOT NULL DEFAULT clock_timestamp(),
    retry_at    timestamptz NOT NULL DEFAULT 'epoch',
    last_error  text
);
CREATE INDEX ON pubsub.erasure (state, since);
CREATE INDEX ON pubsub.erasure (workspace, created);

-- The offsets that an erasure covers, and how far it has come.
CREATE TABLE pubsub.erasure_range (
    erasure     bigint REFERENCES pubsub.erasure ON DELETE CASCADE,
    topic       bigint,
    part        integer,
    next_offset bigint NOT NULL,
    end_offset  bigint NOT NULL,
    -- Messages from here on came after the erasure began, and go only if they are copies of erased ones.
    copies_from bigint NOT NULL DEFAULT 9223372036854775807,
    PRIMARY KEY (erasure, topic, part)
);
CREATE INDEX ON pubsub.erasure_range (topic, part) WHERE next_offset < end_offset;

-- No object is deleted while a row here has not expired.
CREATE TABLE pubsub.backup_pin (
    id      bigint PRIMARY KEY,
    expires timestamptz NOT NULL
);

CREATE VIEW pubsub.live_object AS
SELECT tier || '/' || left(object::text, 2) || '/' || object AS name
FROM (SELECT 'log' AS tier, object FROM pubsub.batch WHERE object IS NOT NULL
      UNION
      SELECT CASE WHEN cold THEN 'cold' ELSE 'log' END, object
      FROM pubsub.segment_object JOIN pubsub.segment ON id = segment) live;

CREATE FUNCTION pubsub.on_resource_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.kind = 'topic' AND TG_OP = 'DELETE' THEN
        INSERT INTO pubsub.erasure (id, workspace, topic, topic_name, scope)
        VALUES (OLD.id, OLD.parent, OLD.id, OLD.name, 3);
    ELSE
        UPDATE pubsub.retention SET check_at = clock_timestamp()
        WHERE topic = CASE WHEN OLD.kind = 'topic' THEN OLD.id ELSE OLD.parent END;
        UPDATE pubsub.partition SET rewrite_at = clock_timestamp(), compact_millis = 0
        WHERE topic = OLD.id AND tiered_offset > 0;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER upkeep AFTER UPDATE OR DELETE ON pubsub.resource FOR EACH ROW
WHEN (OLD.kind IN ('topic', 'subscription')) EXECUTE FUNCTION pubsub.on_resource_change();

CREATE FUNCTION pubsub.hot_bytes() RETURNS bigint LANGUAGE sql AS $$
    SELECT pg_total_relation_size('pubsub.batch_0') + pg_total_relation_size('pubsub.batch_1')
$$;

-- It costs one probe for each.
CREATE FUNCTION pubsub.hot_topics() RETURNS SETOF bigint
LANGUAGE plpgsql STABLE ROWS 10 SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_sort = off
    SET jit = off AS $$
DECLARE
    last_topic bigint := 0;
BEGIN
    LOOP
        SELECT topic INTO last_topic FROM pubsub.batch WHERE topic > last_topic ORDER BY topic LIMIT 1;
        EXIT WHEN NOT FOUND;
        RETURN NEXT last_topic;
    END LOOP;
END $$;

-- A segment that is partly before the start counts by its share of offsets. Gaps are the offsets with no message.
CREATE FUNCTION pubsub.stored_bytes(wanted bigint, OUT hot bigint, OUT warm bigint, OUT cold bigint, OUT gaps bigint)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    SELECT coalesce(sum((SELECT sum(size) FROM pubsub.batch b WHERE b.topic = p.topic AND b.part = p.part
                         AND b.end_offset > greatest(p.start_offset, p.tiered_offset))), 0)
    INTO hot FROM pubsub.partition p WHERE p.topic = wanted;
    SELECT coalesce(sum(s.bytes * share) FILTER (WHERE NOT s.cold), 0),
           coalesce(sum(s.bytes * share) FILTER (WHERE s.cold), 0),
           coalesce(sum((s.end_offset - s.first_offset - s.messages) * share), 0)
    INTO warm, cold, gaps
    FROM pubsub.partition p JOIN pubsub.segment s USING (topic, part),
         least(1, (s.end_offset - p.start_offset)::float8 / (s.end_offset - s.first_offset)) AS share
    WHERE p.topic = wanted AND s.end_offset > p.start_offset;
END $$;

-- Their objects were registered, or belong to hot batches.
CREATE FUNCTION pubsub.add_segments(me bigint, new_format smallint, in_cold boolean, uploaded uuid[],
    ids bigint[], workspaces bigint[], topics bigint[], parts integer[], firsts bigint[], ends bigint[],
    first_times bigint[], last_times bigint[], sizes bigint[], counts bigint[], sharings integer[], indexes bytea[],
    using_segments bigint[], used_objects uuid[]) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM pubsub.fence(me, '{}', '{}');
    INSERT INTO pubsub.segment
    SELECT unnest(ids), unnest(workspaces), unnest(topics), unnest(firsts), unnest(ends), unnest(first_times),
           unnest(last_times), unnest(sizes), unnest(counts), unnest(parts), unnest(sharings), new_format, in_cold,
           unnest(indexes);
    INSERT INTO pubsub.segment_object SELECT unnest(using_segments), unnest(used_objects);
    DELETE FROM pubsub.loose_object WHERE object = ANY (uploaded) AND holder = me;
END $$;

-- Returns how many of them there were.
CREATE FUNCTION pubsub.drop_segments(ids bigint[]) RETURNS bigint
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    dropped bigint;
BEGIN
    WITH gone AS (
        DELETE FROM pubsub.segment WHERE id = ANY (ids) RETURNING id, cold
    ), unused AS (
        DELETE FROM pubsub.segment_object USING gone WHERE segment = gone.id RETURNING object, gone.cold
    ), loosened AS (
        INSERT INTO pubsub.loose_object (object, cold) SELECT DISTINCT object, cold FROM unused
    )
    SELECT count(*) INTO dropped FROM gone;
    RETURN dropped;
END $$;

-- Moves a partition's start forward, and drops the segments before it.
CREATE FUNCTION pubsub.trim(wanted_topic bigint, wanted_part integer, new_start bigint) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    UPDATE pubsub.partition
    SET start_offset = new_start, changed = clock_timestamp(), changed_below = greatest(changed_below, new_start)
    WHERE topic = wanted_topic AND part = wanted_part AND start_offset < new_start;
    PERFORM pubsub.drop_segments(ARRAY(SELECT id FROM pubsub.segment
                                       WHERE topic = wanted_topic AND part = wanted_part AND end_offset <= new_start));
END $$;

-- Follows add_segments in its transaction: the segments take over from the hot rows.
CREATE FUNCTION pubsub.offloaded(topics bigint[], parts integer[], firsts bigint[], ends bigint[], times bigint[],
    checkpoints bytea[], dedup_millis bigint[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    start bigint;
BEGIN
    -- Retention locks these before the partitions too.
    UPDATE pubsub.retention SET check_at = clock_timestamp() WHERE topic = ANY (topics) AND seen_ends IS NOT NULL;
    FOR n IN 1..cardinality(topics) LOOP
        UPDATE pubsub.partition
        SET tiered_offset = ends[n], tiered_millis = times[n], producers = checkpoints[n],
            rewrite_at = CASE WHEN last_error IS NULL THEN clock_timestamp() ELSE rewrite_at END
        WHERE topic = topics[n] AND part = parts[n] AND tiered_offset = firsts[n]
        RETURNING start_offset INTO start;
        IF FOUND THEN
            INSERT INTO pubsub.offloaded_ids
            SELECT topic, end_offset - count, time_millis, time_millis + dedup_millis[n], part, ids FROM pubsub.batch
            WHERE topic = topics[n] AND part = parts[n] AND end_offset > firsts[n] AND end_offset <= ends[n]
              AND ids IS NOT NULL AND time_millis + dedup_millis[n] > extract(epoch FROM now()) * 1000;
            IF start >= ends[n] THEN
                PERFORM pubsub.trim(topics[n], parts[n], start);
            END IF;
        ELSIF EXISTS (SELECT FROM pubsub.resource WHERE id = topics[n]) THEN
            RAISE 'these batches have been offloaded already';
        END IF;
    END LOOP;
END $$;

-- Precedes add_segments in its transaction, and raises if retention has taken one of the segments meanwhile.
CREATE FUNCTION pubsub.replacing(wanted_topic bigint, wanted_part integer, ids bigint[], removes_below bigint)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE pubsub.partition
    SET changed = CASE WHEN removes_below > 0 THEN clock_timestamp() ELSE changed END,
        changed_below = greatest(changed_below, removes_below)
    WHERE topic = wanted_topic AND part = wanted_part;
    IF pubsub.drop_segments(ids) < cardinality(ids) THEN
        RAISE serialization_failure USING MESSAGE = 'these segments have changed';
    END IF;
END $$;

-- Turns new rows to the other slot. A write that was under way at the last turn may have left a row there, which is
-- then offloaded first.
CREATE FUNCTION pubsub.close_slot(me bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pubsub.fence(me, '{}', '{}');
    UPDATE pubsub.hot h SET closed = flushed
    WHERE closed IS NULL AND EXISTS (SELECT FROM pubsub.batch b WHERE b.slot <> h.slot);
    UPDATE pubsub.hot SET slot = 1 - slot, closed = clock_timestamp() WHERE closed IS NULL;
END $$;

-- Empties the closed slot, unless a row in it is not offloaded or somebody else has it locked for long. All readers
-- wait behind the wait for that lock, so it is short.
CREATE FUNCTION pubsub.truncate_slot(me bigint) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '50ms' SET jit = off AS $$
DECLARE
    closed_slot smallint := (SELECT 1 - slot FROM pubsub.hot WHERE closed IS NOT NULL);
BEGIN
    PERFORM pubsub.fence(me, '{}', '{}');
    EXECUTE format('LOCK TABLE pubsub.batch_%s IN SHARE MODE', closed_slot);
    IF EXISTS (SELECT FROM (SELECT topic, part, max(end_offset) AS end_offset FROM pubsub.batch
                            WHERE slot = closed_slot GROUP BY 1, 2) b
               JOIN pubsub.partition p USING (topic, part) WHERE b.end_offset > p.tiered_offset) THEN
        RETURN false;
    END IF;
    INSERT INTO pubsub.loose_object (object)
    SELECT DISTINCT object FROM pubsub.batch b
    WHERE slot = closed_slot AND object IS NOT NULL
      AND NOT EXISTS (SELECT FROM pubsub.segment_object u WHERE u.object = b.object);
    EXECUTE format('TRUNCATE pubsub.batch_%s', closed_slot);
    UPDATE pubsub.hot SET flushed = closed, closed = NULL;
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;

-- Loose objects whose time has come, and whether each is still used. Only its holder can make a batch or a segment
-- use a registered object, and a use passes from one to the other in a transaction, so an answer of no is final.
CREATE FUNCTION pubsub.collectable(me bigint, grace_millis bigint, most integer)
RETURNS TABLE (loose uuid, loose_since timestamptz, in_cold boolean, used boolean)
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    -- A replica that has lost its session may still be uploading, so the grace starts now.
    UPDATE pubsub.loose_object l SET holder = NULL, since = clock_timestamp()
    WHERE holder IS NOT NULL AND NOT EXISTS (SELECT FROM pubsub.holder h WHERE h.id = l.holder);
    IF NOT EXISTS (SELECT FROM pubsub.loose_object
                   WHERE holder IS NULL AND since < now() - grace_millis * interval '1 millisecond') THEN
        RETURN;
    END IF;
    PERFORM pubsub.fence(me, '{}', '{}');
    LOCK TABLE pubsub.batch IN ACCESS SHARE MODE;
    RETURN QUERY
    SELECT object, since, cold,
           EXISTS (SELECT FROM pubsub.batch b WHERE b.object = l.object)
           OR EXISTS (SELECT FROM pubsub.segment_object u WHERE u.object = l.object)
           OR EXISTS (SELECT FROM pubsub.loose_object other WHERE other.object = l.object
                      AND (other.holder IS NOT NULL OR other.since > l.since))
    FROM pubsub.loose_object l
    WHERE holder IS NULL AND since < now() - grace_millis * interval '1 millisecond'
      AND NOT EXISTS (SELECT FROM pubsub.backup_pin WHERE expires > now())
    ORDER BY since LIMIT most;
END $$;

-- Workers say how long to wait, so that their clocks need not agree with this one. NULL is never.
CREATE FUNCTION pubsub.after(wait_millis bigint) RETURNS timestamptz LANGUAGE sql AS $$
    SELECT clock_timestamp() + wait_millis * interval '1 millisecond'
$$;

-- Trims every partition, unless the topic has changed or a cursor may have been placed since the holds were read.
CREATE FUNCTION pubsub.expire(me bigint, wanted bigint, seen_version bigint, holds_read timestamptz, starts bigint[])
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pubsub.fence(me, '{}', '{}');
    PERFORM FROM pubsub.resource WHERE id = wanted AND version = seen_version FOR SHARE;
    IF FOUND THEN
        PERFORM FROM pubsub.retention WHERE topic = wanted AND (holds_read IS NULL OR pinned_until < holds_read) FOR UPDATE;
    END IF;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM pubsub.trim(wanted, (n - 1)::integer, start) FROM unnest(starts) WITH ORDINALITY AS _(start, n);
    RETURN true;
END $$;

-- The segments whose objects may also hold what an erasure has removed.
CREATE FUNCTION pubsub.neighbours(e pubsub.erasure) RETURNS TABLE (topic bigint, part integer, first_offset bigint)
LANGUAGE sql STABLE AS $$
    SELECT topic, part, first_offset FROM pubsub.segment
    WHERE workspace = e.workspace AND sharing > 0 AND sharing = 2
      AND first_millis <= extract(epoch FROM e.needs_flush) * 1000
    UNION ALL
    SELECT topic, part, first_offset FROM pubsub.segment
    WHERE topic IN (SELECT topic FROM pubsub.erasure_range WHERE erasure = e.id) AND sharing = 1
      AND first_millis <= extract(epoch FROM e.needs_flush) * 1000
$$;

-- The partitions of the topics that are named after one, such as its dead letters.
CREATE FUNCTION pubsub.derived_partitions(wanted bigint) RETURNS SETOF pubsub.partition LANGUAGE sql STABLE AS $$
    SELECT p.* FROM pubsub.resource t, pubsub.resource r JOIN pubsub.partition p ON p.topic = r.id
    WHERE t.id = wanted AND r.workspace = t.workspace AND r.kind = 'topic'
      AND r.name > t.name || ':' AND r.name < t.name || ';'
$$;

CREATE FUNCTION pubsub.has_passed(e pubsub.erasure) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT e.state = 1 AND e.needs_flush <= (SELECT flushed FROM pubsub.hot)
       AND NOT EXISTS (SELECT FROM pubsub.erasure_range g JOIN pubsub.partition USING (topic, part)
                       WHERE g.erasure = e.id AND g.next_offset < g.end_offset)
$$;

-- Moves on each erasure that has done its state's work, and returns whether any is unfinished. The second flush
-- catches batches that share an object with erased ones but committed after them.
CREATE FUNCTION pubsub.advance_erasures(me bigint, settle_millis bigint) RETURNS boolean
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    flushed timestamptz := (SELECT flushed FROM pubsub.hot);
BEGIN
    IF NOT EXISTS (SELECT FROM pubsub.erasure WHERE state < 4) THEN
        RETURN false;
    END IF;
    PERFORM pubsub.fence(me, '{}', '{}');
    UPDATE pubsub.erasure e SET next_pass = 2, needs_flush = pubsub.after(settle_millis)
    WHERE state = 1 AND scope = 1 AND next_pass = 1 AND pubsub.has_passed(e);
    WITH begun AS (
        UPDATE pubsub.erasure SET next_pass = 0 WHERE state = 1 AND next_pass = 2 AND needs_flush <= flushed
        RETURNING id, topic
    )
    INSERT INTO pubsub.erasure_range AS g
    SELECT begun.id, p.topic, p.part, 0, p.tiered_offset, 0 FROM begun, pubsub.derived_partitions(begun.topic) p
    ON CONFLICT (erasure, topic, part) DO UPDATE
    SET next_offset = g.end_offset, copies_from = least(g.copies_from, g.end_offset),
        end_offset = greatest(g.end_offset, excluded.end_offset);
    UPDATE pubsub.erasure e
    SET state = 2, since = clock_timestamp(), needs_flush = pubsub.after(settle_millis), key_digest = NULL, last_error = NULL
    WHERE state = 1 AND (scope <> 1 OR next_pass = 0) AND pubsub.has_passed(e)
      AND NOT (scope = 3 AND EXISTS (SELECT FROM pubsub.segment s WHERE s.topic = e.topic));
    UPDATE pubsub.erasure e SET state = 3, since = clock_timestamp(), last_error = NULL
    WHERE state = 2 AND needs_flush <= flushed AND NOT EXISTS (SELECT FROM pubsub.neighbours(e));
    WITH done AS (
        UPDATE pubsub.erasure e SET state = 4, since = clock_timestamp()
        WHERE state = 3 AND since < coalesce((SELECT min(since) FROM pubsub.loose_object WHERE holder IS NULL), 'infinity')
        RETURNING id, topic, scope
    ), ids AS (
        DELETE FROM pubsub.offloaded_ids WHERE topic IN (SELECT topic FROM done WHERE scope = 3)
    )
    DELETE FROM pubsub.erasure_range WHERE erasure IN (SELECT id FROM done);
    DELETE FROM pubsub.erasure e
    WHERE state = 4 AND (since < now() - interval '90 days' OR NOT EXISTS (SELECT FROM pubsub.resource WHERE id = e.workspace));
    RETURN true;
END $$;
