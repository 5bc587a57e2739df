-- A subscription over a pattern has a branch on each topic that it matches: a resource under the topic, with cursors
-- of its own and the settings of its subscription. A branch is made in the transaction that makes the later of the
-- two, so a topic is never without it.
ALTER TABLE pubsub.resource ADD pattern bigint REFERENCES pubsub.resource ON DELETE CASCADE;
CREATE INDEX ON pubsub.resource (pattern) WHERE pattern IS NOT NULL;

CREATE TABLE pubsub.pattern (
    subscription      bigint PRIMARY KEY REFERENCES pubsub.resource ON DELETE CASCADE,
    workspace         bigint NOT NULL,
    -- It matches a topic's name with a dot in front.
    regex             text NOT NULL,
    dead_letter_topic text COLLATE "C" NOT NULL
);
CREATE INDEX ON pubsub.pattern (workspace);

CREATE FUNCTION pubsub.reads(regex text, dead_letter_topic text, topic text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT topic <> dead_letter_topic AND ('.' || topic) ~ regex
$$;

CREATE FUNCTION pubsub.add_branch(subscription pubsub.resource, topic pubsub.resource, start bytea) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO pubsub.resource (id, workspace, kind, name, parent, version, spec, state, created, pattern)
    -- The last 60 bits of a UUID are all random.
    VALUES (2 + ('x' || right(replace(gen_random_uuid()::text, '-', ''), 15))::bit(60)::bigint, topic.workspace,
            'branch', subscription.name || ':' || topic.name, topic.id, 1, '', start, now(), subscription.id)
$$;

-- Gives a new subscription its branches. The starts are a JSON object from a topic's id to its SubscriptionStart in
-- hex. A topic that it lacks was made during the call, and is read from its first message.
CREATE FUNCTION pubsub.add_pattern(wanted bigint, regex text, dead_letter_topic text, starts_json text) RETURNS void
LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    starts jsonb := starts_json::jsonb;
    subscribed pubsub.resource;
    matched pubsub.resource;
BEGIN
    SELECT * INTO subscribed FROM pubsub.resource WHERE id = wanted;
    INSERT INTO pubsub.pattern VALUES (wanted, subscribed.parent, regex, dead_letter_topic) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    -- This and on_new_topic take turns, so the second sees what the first made.
    PERFORM FROM pubsub.resource WHERE id = subscribed.parent FOR NO KEY UPDATE;
    FOR matched IN SELECT * FROM pubsub.resource
                   WHERE parent = subscribed.parent AND kind = 'topic' AND pubsub.reads(regex, dead_letter_topic, name)
                   FOR KEY SHARE LOOP
        PERFORM pubsub.add_branch(subscribed, matched, decode(coalesce(starts ->> matched.id::text, ''), 'hex'));
        IF starts -> matched.id::text IS NULL THEN
            -- Retention may have read its holds before this commits.
            UPDATE pubsub.retention SET pinned_until = greatest(pinned_until, clock_timestamp() + interval '5 seconds')
            WHERE topic = matched.id;
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION pubsub.on_new_topic() RETURNS trigger LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    subscribed pubsub.resource;
BEGIN
    PERFORM FROM pubsub.resource WHERE id = NEW.parent FOR SHARE;
    FOR subscribed IN SELECT s.* FROM pubsub.pattern p JOIN pubsub.resource s ON s.id = p.subscription
                      WHERE p.workspace = NEW.parent AND pubsub.reads(p.regex, p.dead_letter_topic, NEW.name)
                      FOR KEY SHARE OF s LOOP
        PERFORM pubsub.add_branch(subscribed, NEW, '');
    END LOOP;
    -- The subscriptions' owners learn of it by this.
    IF FOUND THEN
        UPDATE pubsub.catalog SET version = version + 1;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER branches AFTER INSERT ON pubsub.resource FOR EACH ROW
WHEN (NEW.kind = 'topic') EXECUTE FUNCTION pubsub.on_new_topic();

CREATE TRIGGER branch_upkeep AFTER DELETE ON pubsub.resource FOR EACH ROW
WHEN (OLD.kind = 'branch') EXECUTE FUNCTION pubsub.on_resource_change();
