-- Where a partition's appends under fewer partitions end. Its owner writes the row once the topic has grown, and no
-- partition takes an append under the new number until all the old ones have theirs.
CREATE TABLE pubsub.cut (
    topic        bigint REFERENCES pubsub.resource ON DELETE CASCADE,
    part         integer,
    partitions   integer,
    first_offset bigint NOT NULL,
    -- When the message before it was published.
    last_millis  bigint NOT NULL,
    PRIMARY KEY (topic, part, partitions)
);

-- Cuts a partition for each of the numbers that it has no cut for yet. False if the topic has been deleted.
CREATE FUNCTION pubsub.seal(me bigint, wanted_topic bigint, wanted_part integer, counts integer[], at_offset bigint,
    millis bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF pubsub.fence(me, ARRAY[wanted_topic], ARRAY[wanted_part]) <> '{}' THEN
        RETURN false;
    END IF;
    PERFORM FROM pubsub.resource WHERE id = wanted_topic FOR KEY SHARE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    INSERT INTO pubsub.cut SELECT wanted_topic, wanted_part, unnest(counts), at_offset, millis ON CONFLICT DO NOTHING;
    RETURN true;
END $$;

-- The cuts are read after the ends, so that no end lies beyond one that was missed.
CREATE FUNCTION pubsub.extent(wanted_topic bigint, parts integer[], OUT ends bigint[], OUT sealed_for integer)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    ends := ARRAY(SELECT pubsub.end_offset(wanted_topic, p) FROM unnest(parts) AS p);
    -- Any one of them will do: no append lies beyond a growth until all partitions have their cuts.
    SELECT coalesce(max(partitions), 0) INTO sealed_for FROM pubsub.cut
    WHERE topic = wanted_topic AND part = parts[1];
END $$;
