package io.cellbus.pubsub.delivery;

import com.google.common.collect.Lists;
import io.cellbus.platform.lease.Session;
import io.cellbus.pubsub.log.StoredLog;
import io.vertx.core.Future;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells a subscription's cursors when messages were removed from the log, so that one which waits long for its retry
 * does not hold its key or partition after it is gone. For the session's context only.
 */
final class Removals {
    /** A retry that is due sooner than this finds out by itself. */
    private static final long CHECK_MILLIS = 1000;

    private final Session session;
    private final StoredLog stored;
    private final long topicId;
    private final Map<Integer, OffsetDateTime> known = new HashMap<>();
    private long checkedMillis;

    Removals(Session session, StoredLog stored, long topicId) {
        this.session = session;
        this.stored = stored;
        this.topicId = topicId;
    }

    Future<Void> tell(List<Cursor> cursors, long nowMillis) {
        if (nowMillis < checkedMillis + CHECK_MILLIS) {
            return Future.succeededFuture();
        }
        checkedMillis = nowMillis;
        if (cursors.stream().noneMatch(cursor -> cursor.hasRetryAfter(nowMillis + CHECK_MILLIS))) {
            return Future.succeededFuture();
        }
        return session.query(
                        "SELECT part, changed, changed_below FROM pubsub.partition WHERE topic = $1 AND changed IS NOT NULL",
                        Tuple.of(topicId))
                .compose(rows -> {
                    List<Row> news = Lists.newArrayList(rows).stream()
                            .filter(row -> row.getInteger(0) < cursors.size()
                                    && !row.getOffsetDateTime(1).equals(known.get(row.getInteger(0))))
                            .toList();
                    return news.isEmpty()
                            ? Future.succeededFuture()
                            : stored.forgetRemoved()
                                    .onSuccess(forgotten -> news.forEach(row -> {
                                        known.put(row.getInteger(0), row.getOffsetDateTime(1));
                                        cursors.get(row.getInteger(0)).recheckBelow(row.getLong(2));
                                    }));
                });
    }

    /** For after a seek, whose cursors know nothing. */
    void forget() {
        known.clear();
    }
}
