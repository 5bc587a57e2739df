package io.cellbus.pubsub.log;

import com.google.common.collect.Lists;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Failures;
import io.cellbus.pubsub.segment.ObjectId;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The direct path: puts writes into one object, so that only their index rows go through the database. */
final class Uploader {
    private static final Logger LOG = Logger.getLogger(Uploader.class);
    private static final int MAX_UPLOADS = 4;
    private static final int NAMES_AT_ONCE = 64;
    private static final long REST_AFTER_FAILURE_MILLIS = 5000;

    private final Context context;
    private final LogTables tables;
    private final ObjectStore store;
    private final InstantSource clock;

    /** Registered ahead, so that an upload need not wait for a commit. */
    private final Queue<UUID> names = new ArrayDeque<>();

    private @Nullable Future<?> registering;
    private int uploads;
    private long restUntilMillis;

    Uploader(Context context, LogTables tables, ObjectStore store, InstantSource clock) {
        this.context = context;
        this.tables = tables;
        this.store = store;
        this.clock = clock;
    }

    /** The least that is better off in an object than in the database; nothing is, just after a failure. */
    long worthwhileBytes() {
        return clock.millis() < restUntilMillis ? Long.MAX_VALUE : store.worthwhileBytes();
    }

    /** Each upload under way quadruples the size that justifies another, so objects grow with the load. */
    boolean wouldStart(long bytes) {
        return uploads < MAX_UPLOADS && bytes >= (long) store.worthwhileBytes() << (2 * uploads);
    }

    /** Places the writes: in an object or, if the store fails, in the database after all. It always succeeds. */
    Future<Void> upload(List<Write> writes) {
        List<ByteBuffer> parts = new ArrayList<>();
        for (Write write : writes) {
            write.decision
                    .batches()
                    .forEach(checked -> parts.add(checked.batch().bytes().toByteBuffer()));
        }
        uploads++;
        return nextName()
                .compose(object -> context.executeBlocking(
                                () -> {
                                    store.put(ObjectId.warm(object).name(), parts);
                                    return object;
                                },
                                false)
                        .onFailure(failure -> tables.releaseObject(object)))
                .transform(uploaded -> {
                    uploads--;
                    if (uploaded.succeeded()) {
                        place(writes, uploaded.result());
                    } else {
                        giveUp(writes, uploaded.cause());
                    }
                    return Future.succeededFuture();
                });
    }

    private void place(List<Write> writes, UUID object) {
        Write.Upload upload = new Write.Upload(
                object,
                writes.stream()
                                .mapToLong(write -> write.log.key().resource())
                                .distinct()
                                .count()
                        > 1);
        Future.join(Lists.transform(writes, write -> write.stored.future()))
                .onFailure(failure -> tables.releaseObject(object));
        int offset = 0;
        for (Write write : writes) {
            write.placeIn(upload, offset);
            offset += write.bytes;
        }
    }

    private void giveUp(List<Write> writes, Throwable cause) {
        LOG.warnf("An upload failed, so messages go to the database for now: %s", Failures.rootMessage(cause));
        restUntilMillis = clock.millis() + REST_AFTER_FAILURE_MILLIS;
        writes.forEach(write -> write.stage = Write.Stage.PLACED);
    }

    private Future<UUID> nextName() {
        Future<?> refill = registering;
        if (refill == null || refill.isComplete()) {
            refill = names.size() < NAMES_AT_ONCE / 4
                    ? tables.registerObjects(NAMES_AT_ONCE).onSuccess(names::addAll)
                    : Future.succeededFuture();
            registering = refill;
        }
        return names.isEmpty() ? refill.map(registered -> names.remove()) : Future.succeededFuture(names.remove());
    }
}
