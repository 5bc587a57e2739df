package io.cellbus.platform.secret;

import com.google.protobuf.ByteString;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.SecretKey;
import io.cellbus.api.v1.SecretKeys;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.secret.Envelope.Owner;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * The keys of one service's secrets. The settings say which keys a replica has, and are read at each use, so that one
 * can be added without a restart. The database says which is current. Any thread may call it.
 */
public final class Vault {
    private static final Logger LOG = Logger.getLogger(Vault.class);
    private static final int SECRETS_AT_ONCE = 100;
    private static final int TIMEOUT_SECONDS = 20;

    /** What the trigger current_key raises. */
    private static final String KEY_CHANGED = "the key of secrets has just changed";

    private final Vertx vertx;
    private final Pool pool;
    private final String schema;
    private final Function<String, Optional<String>> settings;

    public Vault(Vertx vertx, Pool pool, String schema, Function<String, Optional<String>> settings) {
        this.vertx = vertx;
        this.pool = pool;
        this.schema = schema;
        this.settings = settings;
    }

    /** Blocks. A malformed keyring fails it, but a missing key stops only the secrets that need it. */
    public void checkAtStart() {
        for (SecretKey key : usage().getKeysList()) {
            if (key.getMissing()) {
                LOG.warnf(
                        "This server lacks the secrets key %s. Add it to %s or %s. Secrets that need it: %d.",
                        key.getId(), Keyring.KEY_FILE, Keyring.KEYS, key.getSecrets());
            }
        }
    }

    /** Runs work that reads or saves secrets, and once more if a rotation made its save fail. */
    public <T> Future<T> withSealer(Function<Sealer, Future<T>> work) {
        return blocking(this::sealer)
                .compose(work)
                .recover(failure -> Failures.rootMessage(failure).contains(KEY_CHANGED)
                        ? blocking(this::sealer).compose(work)
                        : Future.failedFuture(failure));
    }

    public Future<SecretKeys> keys() {
        return blocking(this::usage);
    }

    /** A secret that cannot be decrypted here keeps its key, which the result then shows to be still in use. */
    public Future<SecretKeys> rotateTo(String keyId) {
        return blocking(() -> {
            Keyring keyring = keyring();
            Key key = keyring.require(keyId);
            write("""
                    INSERT INTO $schema.secret_key (id) SELECT $1::text WHERE $schema.commit_durably()
                    ON CONFLICT (one) DO UPDATE SET id = excluded.id
                    """, keyId);
            Sealer sealer = new Sealer(keyring, Optional.of(keyId));
            for (List<Row> rows = notUnder(key, 0);
                    !rows.isEmpty();
                    rows = notUnder(key, rows.getLast().getLong(0))) {
                rows.forEach(row -> reseal(row, sealer, key));
            }
            return usage();
        });
    }

    private List<Row> notUnder(Key key, long afterResource) {
        return read("""
                SELECT id, workspace, kind, name, secret FROM $schema.resource
                WHERE secret IS NOT NULL AND id > $1 AND $schema.key_of(secret) <> $2 ORDER BY id LIMIT $3
                """, afterResource, key.id(), SECRETS_AT_ONCE);
    }

    /** Leaves the etag, and a value that was saved meanwhile, as they are. Replicas drop what they have cached. */
    private void reseal(Row row, Sealer sealer, Key key) {
        Owner owner = new Owner(row.getString(1), row.getString(2), row.getString(3));
        Envelope old = new Envelope(ByteString.copyFrom(row.getBuffer(4).getBytes()));
        if (sealer.failureToOpen(old, owner).isEmpty()) {
            Envelope fresh = Envelope.seal(sealer.open(old, owner), owner, key);
            write(
                    """
                    WITH resealed AS (UPDATE $schema.resource SET secret = $3 WHERE id = $1 AND secret = $2 RETURNING id)
                    UPDATE $schema.catalog SET version = version + 1
                    WHERE EXISTS (SELECT FROM resealed) AND $schema.commit_durably()
                    """,
                    row.getLong(0),
                    row.getBuffer(4),
                    Buffer.buffer(fresh.bytes().toByteArray()));
        }
    }

    private SecretKeys usage() {
        Sealer sealer = sealer();
        Map<String, Long> used = new HashMap<>();
        read("SELECT id, secrets FROM $schema.used_key").forEach(row -> used.put(row.getString(0), row.getLong(1)));
        SecretKeys.Builder keys = SecretKeys.newBuilder();
        Stream.of(
                        sealer.keyring().ids().stream(),
                        sealer.currentId().stream(),
                        used.keySet().stream().sorted())
                .flatMap(ids -> ids)
                .distinct()
                .forEach(id -> keys.addKeysBuilder()
                        .setId(id)
                        .setCurrent(sealer.currentId().equals(Optional.of(id)))
                        .setMissing(!sealer.keyring().has(id))
                        .setSecrets(used.getOrDefault(id, 0L)));
        return keys.build();
    }

    private Sealer sealer() {
        // In this order, since a key is added to the keyring before it is made current.
        Optional<String> chosen = ids("SELECT id FROM $schema.secret_key").findFirst();
        Keyring keyring = keyring();
        // A restored cell has chosen none, and goes on with the key of its secrets.
        return new Sealer(
                keyring,
                chosen.or(() -> ids("SELECT id FROM $schema.used_key ORDER BY secrets DESC")
                                .filter(keyring::has)
                                .findFirst())
                        .or(() -> keyring.ids().stream().findFirst()));
    }

    private Stream<String> ids(String sql) {
        return read(sql).stream().map(row -> row.getString(0));
    }

    private Keyring keyring() {
        try {
            return Keyring.of(settings);
        } catch (IOException e) {
            throw Reason.WRONG_STATE.because("This server cannot read its " + Keyring.KEY_FILE + ": " + e + ".");
        }
    }

    private List<Row> read(String sql, Object... parameters) {
        return Futures.await(execute(sql, parameters).recover(failure -> Future.failedFuture(Failures.ofRead(failure))))
                .stream()
                .toList();
    }

    private void write(String sql, Object... parameters) {
        Futures.await(execute(sql, parameters).recover(failure -> Future.failedFuture(Failures.ofWrite(failure))));
    }

    private Future<RowSet<Row>> execute(String sql, Object... parameters) {
        return pool.preparedQuery(sql.replace("$schema", schema))
                .execute(Tuple.from(parameters))
                .timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }

    private <T> Future<T> blocking(Callable<T> work) {
        return vertx.executeBlocking(work, false);
    }
}
