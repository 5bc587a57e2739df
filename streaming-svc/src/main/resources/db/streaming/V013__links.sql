-- A query reads a stream, over the topic "source", and writes what comes of it to the topic "target".
CREATE TABLE streaming.link (
    query     bigint NOT NULL REFERENCES streaming.resource ON DELETE CASCADE,
    stream    bigint NOT NULL,
    target    text COLLATE "C" NOT NULL,
    workspace bigint NOT NULL,
    source    text COLLATE "C" NOT NULL,
    PRIMARY KEY (query, stream, target)
);
CREATE INDEX ON streaming.link (stream);
CREATE INDEX ON streaming.link (workspace, source);

-- Whether what is written to one topic is in another, or gets there through queries other than the given one.
CREATE FUNCTION streaming.reaches(space bigint, origin text, goal text, but bigint) RETURNS boolean LANGUAGE sql AS $$
    WITH RECURSIVE reached(topic) AS (
        SELECT origin COLLATE "C"
        UNION
        SELECT l.target FROM reached r JOIN streaming.link l ON l.workspace = space AND l.source = r.topic
        WHERE l.query <> but)
    SELECT EXISTS (SELECT FROM reached WHERE topic = goal)
$$;

-- Adds a link, or raises if what the caller checked no longer holds. The catalog's row orders all such changes.
CREATE FUNCTION streaming.connect(space bigint, of_query bigint, of_stream bigint, seen_version bigint,
    from_topic text, to_topic text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM streaming.catalog FOR UPDATE;
    IF NOT EXISTS (SELECT FROM streaming.resource WHERE id = of_stream AND version = seen_version)
            OR streaming.reaches(space, to_topic, from_topic, 0) THEN
        RAISE serialization_failure USING MESSAGE = 'a stream or another query was changed at the same time';
    END IF;
    INSERT INTO streaming.link VALUES (of_query, of_stream, to_topic, space, from_topic) ON CONFLICT DO NOTHING;
END $$;

-- Raises if a query reads the stream.
CREATE FUNCTION streaming.require_unread(of_stream bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM streaming.catalog FOR UPDATE;
    IF EXISTS (SELECT FROM streaming.link WHERE stream = of_stream) THEN
        RAISE serialization_failure USING MESSAGE = 'a query began to read the stream at the same time';
    END IF;
END $$;
