-- A service that the backup code has never heard of, with the kinds of table that are awkward to load.
CREATE TABLE sample.author (
    id    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name  text NOT NULL,
    shout text GENERATED ALWAYS AS (upper(name)) STORED,
    best  integer
);
INSERT INTO sample.author (name) VALUES ('seeded');

CREATE TABLE sample."a Note" (
    id     integer PRIMARY KEY,
    author bigint NOT NULL REFERENCES sample.author,
    body   bytea
) PARTITION BY HASH (id);
CREATE TABLE sample.note_0 PARTITION OF sample."a Note" FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE sample.note_1 PARTITION OF sample."a Note" FOR VALUES WITH (MODULUS 2, REMAINDER 1);
ALTER TABLE sample.author ADD FOREIGN KEY (best) REFERENCES sample."a Note";

CREATE TABLE sample.audit (note integer);
CREATE FUNCTION sample.record_note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO sample.audit VALUES (NEW.id);
    RETURN NULL;
END $$;
CREATE TRIGGER audited AFTER INSERT ON sample."a Note" FOR EACH ROW EXECUTE FUNCTION sample.record_note();

CREATE TABLE sample.hot (object text);
CREATE TABLE sample.warm (object text);
CREATE VIEW sample.live_object AS SELECT object AS name FROM sample.hot UNION SELECT object FROM sample.warm;
CREATE TABLE sample.backup_pin (id bigint PRIMARY KEY, expires timestamptz NOT NULL);
