package io.cellbus.pubsub.log;

import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Session;
import io.cellbus.pubsub.segment.Segment;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Reads batches from any tier. Only a few loads run at once, which bounds their memory. For the session's context
 * only.
 */
final class BatchLoader {
    private static final int MAX_LOADS = 6;

    private final Session session;
    private final ObjectStore store;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int running;

    BatchLoader(Session session, ObjectStore store) {
        this.session = session;
        this.store = store;
    }

    /** See {@link Stretch#read}. There are none at the end of the log, or once the topic is deleted. */
    Future<List<LogBatch>> load(LeaseKey partition, long offset, int maxBytes) {
        Promise<List<LogBatch>> loaded = Promise.promise();
        waiting.add(() -> Futures.attempt(() -> locate(partition, offset, maxBytes))
                .compose(stretch -> stretch.needsObjects()
                        ? session.context().executeBlocking(() -> stretch.read(store, offset, maxBytes), false)
                        : Future.succeededFuture(stretch.read(store, offset, maxBytes)))
                .onComplete(loaded)
                .onComplete(done -> {
                    running--;
                    session.context().runOnContext(now -> startWaiting());
                }));
        startWaiting();
        return loaded.future();
    }

    boolean isBusy() {
        return running >= MAX_LOADS;
    }

    boolean isLoading() {
        return running > 0;
    }

    private void startWaiting() {
        while (running < MAX_LOADS && !waiting.isEmpty()) {
            running++;
            waiting.remove().run();
        }
    }

    private Future<Stretch> locate(LeaseKey partition, long offset, long maxBytes) {
        Tuple parameters = Tuple.of(partition.resource(), partition.part(), offset, maxBytes);
        return session.query("SELECT * FROM pubsub.read_log($1, $2, $3, $4)", parameters)
                .map(rows -> {
                    long start = 0;
                    List<HotBatch> hot = new ArrayList<>();
                    List<Segment> segments = new ArrayList<>();
                    for (Row row : rows) {
                        if (row.getLong(1) == null) {
                            start = row.getLong(0);
                        } else if (row.getShort(8) == null) {
                            hot.add(HotBatch.of(row, 9));
                        } else {
                            segments.add(Segment.decode(
                                    row.getLong(0),
                                    row.getLong(1),
                                    row.getShort(8),
                                    row.getBuffer(9).getBytes()));
                        }
                    }
                    return new Stretch(partition.part(), start, hot, segments);
                });
    }
}
