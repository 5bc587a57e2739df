-- Runs of messages with one delivery time, written with their batches. A row stays until it is due and no
-- subscription needs it. Cancelling a message takes it out of its run.
CREATE TABLE pubsub.schedule (
    topic        bigint,
    first_offset bigint NOT NULL,
    end_offset   bigint,
    due_millis   bigint NOT NULL,
    part         integer,
    PRIMARY KEY (topic, part, end_offset)
);
CREATE INDEX ON pubsub.schedule (topic, part, due_millis, end_offset) INCLUDE (first_offset);

CREATE TABLE pubsub.cancelled (
    topic          bigint REFERENCES pubsub.resource ON DELETE CASCADE,
    message_offset bigint,
    part           integer,
    PRIMARY KEY (topic, part, message_offset)
);

-- Where the copy lies of each message that a subscription gave up.
CREATE TABLE pubsub.dead_letter (
    subscription   bigint REFERENCES pubsub.resource ON DELETE CASCADE,
    message_offset bigint,
    -- The cursor's, and the message's own.
    generation     bigint NOT NULL,
    epoch          bigint NOT NULL,
    time_millis    bigint NOT NULL,
    copy_topic     bigint NOT NULL,
    copy_offset    bigint NOT NULL,
    -- Its place in the partition's queue of redriven messages, which the cursor follows. NULL while it is dead.
    redrive        bigint,
    part           integer,
    copy_part      integer NOT NULL,
    attempts       integer NOT NULL,
    redrives       integer NOT NULL DEFAULT 0,
    PRIMARY KEY (subscription, part, message_offset)
);
CREATE INDEX ON pubsub.dead_letter (copy_topic, copy_part, copy_offset);
CREATE INDEX ON pubsub.dead_letter (subscription, part, redrive) WHERE redrive IS NOT NULL;
CREATE INDEX ON pubsub.dead_letter (copy_topic, subscription) WHERE redrive IS NOT NULL;

-- Takes the result of append_batches, and passes it on. Each run names its batch by position.
CREATE FUNCTION pubsub.add_schedule(lost integer[], topics bigint[], parts integer[],
    batches integer[], firsts bigint[], ends bigint[], dues bigint[]) RETURNS integer[]
LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    INSERT INTO pubsub.schedule
    SELECT topics[n], f, e, d, parts[n]
    FROM (SELECT unnest(batches) AS n, unnest(firsts) AS f, unnest(ends) AS e, unnest(dues) AS d) runs
    WHERE n <> ALL (lost);
    RETURN lost;
END $$;

-- These functions fix their plans: the table fills faster than its statistics follow.

-- A page of the runs after a place that are due, then the first one that is not.
CREATE FUNCTION pubsub.due_runs(wanted_topic bigint, wanted_part integer, after_millis bigint, after_end bigint,
    now_millis bigint, most integer) RETURNS SETOF pubsub.schedule
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_sort = off SET jit = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM pubsub.schedule
    WHERE topic = wanted_topic AND part = wanted_part AND (due_millis, end_offset) > (after_millis, after_end)
      AND due_millis <= now_millis
    ORDER BY due_millis, end_offset LIMIT most;
    RETURN QUERY SELECT * FROM pubsub.schedule
    WHERE topic = wanted_topic AND part = wanted_part AND due_millis > now_millis
    ORDER BY due_millis, end_offset LIMIT 1;
END $$;

-- Returns the message's delivery time, or NULL if it was not pending.
CREATE FUNCTION pubsub.cancel(wanted_topic bigint, wanted_part integer, wanted_offset bigint, now_millis bigint)
RETURNS bigint LANGUAGE plpgsql SET enable_seqscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
    run pubsub.schedule;
BEGIN
    PERFORM pubsub.commit_durably();
    -- The first lock keeps the order that a deletion has. The second makes two that split one run take turns.
    PERFORM FROM pubsub.resource WHERE id = wanted_topic FOR KEY SHARE;
    PERFORM FROM pubsub.partition WHERE topic = wanted_topic AND part = wanted_part FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    SELECT * INTO run FROM pubsub.schedule
    WHERE topic = wanted_topic AND part = wanted_part AND end_offset > wanted_offset ORDER BY end_offset LIMIT 1;
    IF NOT FOUND OR run.first_offset > wanted_offset OR run.due_millis <= now_millis THEN
        RETURN NULL;
    END IF;
    DELETE FROM pubsub.schedule WHERE topic = wanted_topic AND part = wanted_part AND end_offset = run.end_offset;
    INSERT INTO pubsub.schedule
    SELECT wanted_topic, f, e, run.due_millis, wanted_part
    FROM (VALUES (run.first_offset, wanted_offset), (wanted_offset + 1, run.end_offset)) rest(f, e) WHERE f < e;
    INSERT INTO pubsub.cancelled VALUES (wanted_topic, wanted_offset, wanted_part);
    RETURN run.due_millis;
END $$;

-- Each partition that has runs, with its lowest offset and its earliest time. It costs two probes for each.
CREATE FUNCTION pubsub.scheduled_partitions(from_topic bigint, to_topic bigint)
RETURNS TABLE (found_topic bigint, found_part integer, lowest_offset bigint, earliest_millis bigint)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_sort = off SET enable_incremental_sort = off
    SET jit = off AS $$
DECLARE
    at_topic bigint := from_topic;
    at_part integer := 0;
BEGIN
    LOOP
        SELECT topic, part, first_offset INTO found_topic, found_part, lowest_offset FROM pubsub.schedule
        WHERE (topic, part) >= (at_topic, at_part) ORDER BY topic, part, end_offset LIMIT 1;
        EXIT WHEN NOT FOUND OR found_topic > to_topic;
        SELECT due_millis INTO earliest_millis FROM pubsub.schedule
        WHERE topic = found_topic AND part = found_part ORDER BY due_millis LIMIT 1;
        RETURN NEXT;
        at_topic := found_topic;
        at_part := found_part + 1;
    END LOOP;
END $$;

-- Queues dead letters for their subscription, numbered on from a place, and returns how many. One that has been
-- redriven since it was read is left out.
CREATE FUNCTION pubsub.redrive(me bigint, wanted bigint, wanted_part integer, after_place bigint,
    offsets bigint[], seen_redrives integer[]) RETURNS integer
LANGUAGE plpgsql SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
    queued integer := 0;
    copied_to bigint;
    topics bigint[] := '{}';
BEGIN
    PERFORM pubsub.fence(me, '{}', '{}');
    PERFORM FROM pubsub.resource WHERE id = wanted FOR KEY SHARE;
    FOR n IN 1..cardinality(offsets) LOOP
        UPDATE pubsub.dead_letter SET redrive = after_place + queued + 1, redrives = redrives + 1
        WHERE subscription = wanted AND part = wanted_part AND message_offset = offsets[n] AND redrives = seen_redrives[n]
        RETURNING copy_topic INTO copied_to;
        IF FOUND THEN
            queued := queued + 1;
            topics := array_append(array_remove(topics, copied_to), copied_to);
        END IF;
    END LOOP;
    -- Retention may have read its holds before this commits.
    UPDATE pubsub.retention SET pinned_until = greatest(pinned_until, clock_timestamp() + interval '5 seconds')
    WHERE topic = ANY (topics);
    RETURN queued;
END $$;

-- Forgets a cancellation with its message, and a dead letter once both the message and its copy are gone.
CREATE FUNCTION pubsub.on_trim() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    DELETE FROM pubsub.cancelled WHERE topic = NEW.topic AND part = NEW.part AND message_offset < NEW.start_offset;
    DELETE FROM pubsub.dead_letter d USING pubsub.resource s
    WHERE s.parent = NEW.topic AND d.subscription = s.id AND d.part = NEW.part
      AND d.message_offset >= OLD.start_offset AND d.message_offset < NEW.start_offset
      AND NOT EXISTS (SELECT FROM pubsub.partition p
                      WHERE p.topic = d.copy_topic AND p.part = d.copy_part AND p.start_offset <= d.copy_offset);
    DELETE FROM pubsub.dead_letter d
    WHERE d.copy_topic = NEW.topic AND d.copy_part = NEW.part
      AND d.copy_offset >= OLD.start_offset AND d.copy_offset < NEW.start_offset
      AND NOT EXISTS (SELECT FROM pubsub.resource s JOIN pubsub.partition p ON p.topic = s.parent
                      WHERE s.id = d.subscription AND p.part = d.part AND p.start_offset <= d.message_offset);
    RETURN NULL;
END $$;
CREATE TRIGGER forget AFTER UPDATE OF start_offset ON pubsub.partition FOR EACH ROW EXECUTE FUNCTION pubsub.on_trim();
