package io.cellbus.pubsub.admission;

import io.cellbus.api.Reason;
import io.cellbus.api.v1.Quota;
import io.cellbus.platform.lease.Session;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.Tuple;
import java.util.concurrent.TimeUnit;

/**
 * What a workspace stores: the last reading from the database, and what this replica has let in since. Readings are
 * taken only while the workspace publishes, and more often near its quota. For the session's context only.
 */
final class StoredBytes {
    private static final long USUAL_AGE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A reading lasts at least this many times as long as it took, which bounds the load on the database. */
    private static final int REST_FACTOR = 10;

    /** The quota is near once this share of what was left has been let in, as other replicas take theirs too. */
    private static final int SHARE = 8;

    private final Session session;
    private final long workspace;
    private Future<Void> reading = Future.succeededFuture();
    private long readAtNanos = System.nanoTime() - 2 * USUAL_AGE_NANOS;
    private long restNanos;
    private long bytesRead;
    private long bytesSince;
    private long bytesUnderWay;
    private Promise<Void> writesEnded = Promise.promise();

    StoredBytes(Session session, long workspace) {
        this.session = session;
        this.workspace = workspace;
    }

    /** Completes when the reading is recent enough to judge the load by. */
    Future<Void> refreshFor(Quota quota, Leeway leeway, Load load) {
        if (quota.getStoredBytes() == 0) {
            return Future.succeededFuture();
        }
        if (bytesSince > 0 && !fits(quota, leeway, load)) {
            // A write that overlaps a reading may count twice, and a refusal is final, so it waits for an exact one.
            Future<Void> quiet = bytesUnderWay == 0
                    ? reading
                    : Future.join(reading, writesEnded.future()).mapEmpty();
            reading = quiet.transform(ended -> read());
            return reading;
        }
        boolean near = bytesSince + load.storedBytes() > (quota.getStoredBytes() - bytesRead) / SHARE;
        long lastsNanos = near ? restNanos : Math.max(restNanos, USUAL_AGE_NANOS);
        long ageNanos = System.nanoTime() - readAtNanos;
        if (ageNanos > lastsNanos / 2 && reading.isComplete()) {
            reading = read();
        }
        return ageNanos > lastsNanos ? reading : Future.succeededFuture();
    }

    private Future<Void> read() {
        long beganNanos = System.nanoTime();
        long covered = bytesSince - bytesUnderWay;
        return session.query("SELECT pubsub.workspace_bytes($1)", Tuple.of(workspace))
                .map(rows -> {
                    bytesRead = rows.iterator().next().getLong(0);
                    bytesSince -= covered;
                    readAtNanos = System.nanoTime();
                    restNanos = REST_FACTOR * (readAtNanos - beganNanos);
                    return null;
                });
    }

    private boolean fits(Quota quota, Leeway leeway, Load load) {
        return quota.getStoredBytes() == 0
                || Math.ceilDiv(bytesRead + bytesSince + load.storedBytes(), leeway.quotas) <= quota.getStoredBytes();
    }

    void requireRoom(Quota quota, Leeway leeway, Load load) {
        long used = bytesRead + bytesSince;
        if (!fits(quota, leeway, load)) {
            throw Reason.QUOTA_EXCEEDED.because("The workspace stores " + used + " bytes, and " + load.storedBytes()
                    + " more would pass its quota of " + quota.getStoredBytes()
                    + ". Delete or erase messages, or ask the cell's admin to raise quota.storedBytes.");
        }
    }

    void begin(Load load) {
        bytesSince += load.storedBytes();
        bytesUnderWay += load.storedBytes();
    }

    void end(Load load, boolean refused) {
        bytesUnderWay -= load.storedBytes();
        bytesSince -= refused ? load.storedBytes() : 0;
        if (bytesUnderWay == 0) {
            Promise<Void> ended = writesEnded;
            writesEnded = Promise.promise();
            ended.complete();
        }
    }
}
