package io.cellbus.pubsub.admission;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import io.cellbus.api.v1.Workspace;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.log.CheckedBatch;
import io.vertx.core.Future;
import io.vertx.sqlclient.Tuple;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;

/**
 * Decides whether there is room and quota for a publish. A subscription's dead letters do not
 * come this way, so consumers go on while publishers are refused. For the session's context only.
 */
public final class Admission {
    /** About what a batch's row and index entry take. */
    private static final int ROW_BYTES = 256;

    /** The same for a row of the schedule. */
    private static final int SCHEDULE_ROW_BYTES = 180;

    private final Session session;
    private final List<Headroom> places = new ArrayList<>();
    private final ConcurrentMap<Long, WorkspaceMeter> meters = CacheBuilder.newBuilder()
            .expireAfterAccess(Duration.ofMinutes(10))
            .<Long, WorkspaceMeter>build()
            .asMap();

    public Admission(Session session, AdmissionSettings settings) {
        this.session = session;
        places.add(new Headroom(
                () -> leftOf(settings.hotLimit(), "SELECT pubsub.hot_bytes()"),
                "The hot tier has reached cellbus.tiers.hot-limit, because the object store is down or too slow."
                        + " Publishing resumes when the store has caught up."));
        if (settings.databaseLimit() > 0) {
            places.add(new Headroom(
                    () -> leftOf(settings.databaseLimit(), "SELECT pg_database_size(current_database())"),
                    "The database has reached cellbus.db.size-limit. Publishing resumes when it is smaller."));
        }
        for (Path directory : settings.directories()) {
            places.add(new Headroom(
                    () -> freeBytes(directory).map(free -> free - settings.minFreeBytes()),
                    "The cell's disk has less free than cellbus.disk.min-free. Free some space, or delete topics."));
        }
        places.forEach(Headroom::measure);
        session.every(settings.interval().toMillis(), () -> places.forEach(Headroom::measure));
    }

    private Future<Long> leftOf(long limit, String sizeQuery) {
        return session.query(sizeQuery, Tuple.tuple())
                .map(rows -> limit - rows.iterator().next().getLong(0));
    }

    private Future<Long> freeBytes(Path directory) {
        return session.context()
                .executeBlocking(() -> Files.getFileStore(directory).getUsableSpace(), false);
    }

    /** Runs the append, or refuses it. A workspace's appends start in the order of the calls. */
    public <T> Future<T> admit(
            Resource<Workspace> workspace, Leeway leeway, List<CheckedBatch> batches, Supplier<Future<T>> append) {
        Load load = Load.of(Lists.transform(batches, CheckedBatch::batch));
        long rowBytes =
                (long) ROW_BYTES * batches.size() + (long) SCHEDULE_ROW_BYTES * CheckedBatch.scheduledRuns(batches);
        for (Headroom place : places) {
            place.take(load.storedBytes() + rowBytes);
        }
        if (!workspace.spec().hasQuota() || leeway == Leeway.UNLIMITED) {
            return append.get();
        }
        return meters.computeIfAbsent(workspace.id(), id -> new WorkspaceMeter(session, id))
                .admit(workspace.spec().getQuota(), leeway, load, append);
    }
}
