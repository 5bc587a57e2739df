-- A resource's credentials, in an envelope that names the key that encrypts them.
ALTER TABLE ${schema}.resource ADD secret bytea;

CREATE FUNCTION ${schema}.key_of(envelope bytea) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT encode(substring(envelope FROM 2 FOR 8), 'hex')
$$;
CREATE INDEX ON ${schema}.resource (id) WHERE secret IS NOT NULL;

CREATE VIEW ${schema}.used_key AS
SELECT ${schema}.key_of(secret) AS id, count(*) AS secrets FROM ${schema}.resource WHERE secret IS NOT NULL GROUP BY 1;

-- The key that every replica encrypts with. The first secret that is saved chooses it.
CREATE TABLE ${schema}.secret_key (
    one boolean PRIMARY KEY DEFAULT true CHECK (one),
    id  text NOT NULL
);

-- A change of key waits for the writes under way and refuses later ones with the old key, whose use can then only fall.
CREATE FUNCTION ${schema}.require_current_key() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.secret IS DISTINCT FROM OLD.secret THEN
        INSERT INTO ${schema}.secret_key (id) VALUES (${schema}.key_of(NEW.secret)) ON CONFLICT DO NOTHING;
        IF (SELECT id FROM ${schema}.secret_key FOR SHARE) <> ${schema}.key_of(NEW.secret) THEN
            RAISE 'the key of secrets has just changed';
        END IF;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER current_key BEFORE INSERT OR UPDATE ON ${schema}.resource FOR EACH ROW
WHEN (NEW.secret IS NOT NULL) EXECUTE FUNCTION ${schema}.require_current_key();
