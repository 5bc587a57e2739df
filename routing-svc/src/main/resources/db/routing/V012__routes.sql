-- Each change to a workspace's bindings makes a new version. No route is kept that was removed by version "pruned".
CREATE TABLE routing.topology (
    workspace bigint PRIMARY KEY REFERENCES routing.resource ON DELETE CASCADE,
    version   bigint NOT NULL,
    pruned    bigint NOT NULL
);

-- A binding as it was from version "added" until "removed". It outlives the binding while messages still need it.
CREATE TABLE routing.route (
    workspace bigint REFERENCES routing.topology ON DELETE CASCADE,
    added     bigint,
    removed   bigint,
    binding   bigint NOT NULL,
    exchange  bigint NOT NULL,
    data      bytea NOT NULL,
    PRIMARY KEY (workspace, added)
);
CREATE INDEX ON routing.route (workspace, removed) WHERE removed IS NOT NULL;
CREATE UNIQUE INDEX ON routing.route (binding) WHERE removed IS NULL;
CREATE INDEX ON routing.route (exchange) WHERE removed IS NULL;

-- Where an exchange's inbox ended when a change that can affect it was made. The router deletes it once past it.
CREATE TABLE routing.cut (
    exchange     bigint REFERENCES routing.resource ON DELETE CASCADE,
    version      bigint,
    workspace    bigint NOT NULL,
    incarnation  bigint NOT NULL,
    first_offset bigint NOT NULL,
    PRIMARY KEY (exchange, version)
);
CREATE INDEX ON routing.cut (workspace, version);

-- Makes the version after "seen", or raises if that is not the latest. It removes the binding's route, or with no
-- binding all of the exchange's, and adds one if there is data. The last three are arrays, an entry for each cut.
CREATE FUNCTION routing.change(space bigint, seen bigint, of_exchange bigint, of_binding bigint, new_data bytea,
    exchanges text, incarnations text, offsets text) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    -- A put has counted its change by now, and a delete has yet to. Both must take the two locks in one order.
    IF length(new_data) = 0 THEN
        PERFORM FROM routing.catalog FOR UPDATE;
    END IF;
    INSERT INTO routing.topology VALUES (space, 0, 0) ON CONFLICT DO NOTHING;
    UPDATE routing.topology SET version = seen + 1 WHERE workspace = space AND version = seen;
    IF NOT FOUND THEN
        RAISE serialization_failure USING MESSAGE = 'another replica changed the bindings at the same time';
    END IF;
    IF of_binding = 0 THEN
        UPDATE routing.route SET removed = seen + 1 WHERE exchange = of_exchange AND removed IS NULL;
    ELSE
        UPDATE routing.route SET removed = seen + 1 WHERE binding = of_binding AND removed IS NULL;
    END IF;
    IF length(new_data) > 0 THEN
        INSERT INTO routing.route VALUES (space, seen + 1, NULL, of_binding, of_exchange, new_data);
    END IF;
    INSERT INTO routing.cut
    SELECT e, seen + 1, space, i, o FROM unnest(exchanges::bigint[], incarnations::bigint[], offsets::bigint[]) c(e, i, o);
    IF of_binding = 0 THEN
        PERFORM routing.prune(space, of_exchange, seen);
    END IF;
END $$;

-- Forgets the exchange's cuts up to a version, and the removed routes that no exchange with a cut left can need.
CREATE FUNCTION routing.prune(space bigint, of_exchange bigint, passed bigint) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    unneeded bigint;
    latest_gone bigint;
BEGIN
    SELECT version INTO unneeded FROM routing.topology WHERE workspace = space FOR NO KEY UPDATE;
    DELETE FROM routing.cut WHERE exchange = of_exchange AND version <= passed;
    SELECT coalesce(min(version) - 1, unneeded) INTO unneeded FROM routing.cut WHERE workspace = space;
    WITH gone AS (DELETE FROM routing.route WHERE workspace = space AND removed <= unneeded RETURNING removed)
    SELECT max(removed) INTO latest_gone FROM gone;
    UPDATE routing.topology SET pruned = latest_gone WHERE workspace = space AND latest_gone > pruned;
END $$;
