-- An exchange's inbox takes no appends while it is drained to be deleted. Only the partition's owner writes this.
ALTER TABLE pubsub.partition ADD closed boolean NOT NULL DEFAULT false;

-- False if the topic has been deleted.
CREATE FUNCTION pubsub.set_closed(me bigint, wanted_topic bigint, wanted_part integer, now_closed boolean)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF pubsub.fence(me, ARRAY[wanted_topic], ARRAY[wanted_part]) <> '{}' THEN
        RETURN false;
    END IF;
    UPDATE pubsub.partition SET closed = now_closed WHERE topic = wanted_topic AND part = wanted_part;
    RETURN FOUND;
END $$;

-- Raises unless the inbox is closed and ends there, and keeps it so until the commit.
CREATE FUNCTION pubsub.require_closed(wanted_topic bigint, wanted_end bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM pubsub.partition WHERE topic = wanted_topic AND closed FOR UPDATE;
    IF NOT FOUND OR pubsub.end_offset(wanted_topic, 0) <> wanted_end THEN
        RAISE serialization_failure USING MESSAGE = 'the inbox was opened again';
    END IF;
END $$;

-- The partitions of the topics that are named after one, such as its dead letters. For an inbox, those are all the
-- exchange's other topics. A topic has no claim to those of an exchange that shares its name.
CREATE OR REPLACE FUNCTION pubsub.derived_partitions(wanted bigint) RETURNS SETOF pubsub.partition
LANGUAGE sql STABLE AS $$
    SELECT p.* FROM pubsub.resource t, regexp_replace(t.name, '^([^:]+:exchange):inbox$', '\1') AS stem,
                    pubsub.resource r JOIN pubsub.partition p ON p.topic = r.id
    WHERE t.id = wanted AND r.workspace = t.workspace AND r.kind = 'topic' AND r.id <> t.id
      AND r.name > stem || ':' AND r.name < stem || ';' AND NOT starts_with(r.name, stem || ':exchange:')
$$;
