package io.cellbus.pubsub.log;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.v1.Stored;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.platform.lease.Session;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedMap;
import java.util.Set;
import java.util.UUID;

/**
 * Group commit for all partitions of a replica, with no timer: one commit runs at a time, and takes all that became
 * ready during the one before. A workspace's large backlog is first uploaded as an object, while small writes keep
 * committing. A partition's writes commit in order. For the session's context only.
 */
final class Appender {
    private static final int MAX_OBJECT_BYTES = 16 * Limits.MIB;
    private static final int MAX_COMMIT_BYTES = 16 * Limits.MIB;

    /** A row of the schedule takes a commit about as long as this many bytes do. */
    private static final long BYTES_PER_SCHEDULED_RUN = 1000;

    /** A partition with less than this share of an object's worth waits for no upload. */
    private static final int BULK_SHARE = 8;

    /** One partition's writes that no commit has taken yet. */
    private static final class Backlog {
        final Queue<Write> writes = new ArrayDeque<>();
        long unplacedBytes;
        boolean awaitsUpload;
    }

    private final Session session;
    private final LogTables tables;
    private final Uploader uploader;
    private final Leases<PartitionLog> leases;
    private final Counter commits;
    private final Counter messages;
    private final Counter databaseBytes;
    private final Counter objectBytes;
    private final SequencedMap<PartitionLog, Backlog> backlogs = new LinkedHashMap<>();
    private List<Write> committing = List.of();
    private boolean scheduled;

    Appender(Session session, LogTables tables, Uploader uploader, Leases<PartitionLog> leases, MeterRegistry metrics) {
        this.session = session;
        this.tables = tables;
        this.uploader = uploader;
        this.leases = leases;
        this.commits = metrics.counter("cellbus.log.commits");
        this.messages = metrics.counter("cellbus.published.messages");
        this.databaseBytes = metrics.counter("cellbus.published.bytes", "store", "database");
        this.objectBytes = metrics.counter("cellbus.published.bytes", "store", "objects");
        session.onEnd(cause -> committing.forEach(write -> write.stored.tryFail(cause.withStored(Stored.UNKNOWN))));
    }

    void add(Write write) {
        Backlog backlog = backlogs.computeIfAbsent(write.log, log -> new Backlog());
        backlog.writes.add(write);
        backlog.unplacedBytes += write.bytes;
        // Deferred to the end of this turn of the event loop, so that the other batches of one request join in.
        if (!scheduled) {
            scheduled = true;
            session.context().runOnContext(now -> {
                scheduled = false;
                advance();
            });
        }
    }

    void abandon(PartitionLog log, CellbusException cause) {
        Backlog backlog = backlogs.remove(log);
        if (backlog != null) {
            backlog.writes.forEach(write -> write.stored.tryFail(cause));
        }
    }

    /** For a repeat, which has no commit to tell it that another replica has just deleted the topic. */
    Future<Void> requireTopicOf(PartitionLog log) {
        return tables.exists(log.key().resource())
                .compose(exists -> exists ? Future.succeededFuture() : Future.failedFuture(Leases.deleted()));
    }

    private void advance() {
        startUploads();
        if (committing.isEmpty()) {
            commit(takeReady());
        }
    }

    private void startUploads() {
        long worthwhile = uploader.worthwhileBytes();
        Map<String, List<Backlog>> bulkByWorkspace = new HashMap<>();
        backlogs.forEach((log, backlog) -> {
            backlog.awaitsUpload = false;
            if (backlog.unplacedBytes >= worthwhile / BULK_SHARE) {
                bulkByWorkspace
                        .computeIfAbsent(log.workspace(), workspace -> new ArrayList<>())
                        .add(backlog);
            }
        });
        for (List<Backlog> bulk : bulkByWorkspace.values()) {
            long bytes =
                    bulk.stream().mapToLong(backlog -> backlog.unplacedBytes).sum();
            if (bytes >= worthwhile) {
                bulk.forEach(backlog -> backlog.awaitsUpload = true);
                if (uploader.wouldStart(bytes)) {
                    uploader.upload(takeUnplaced(bulk)).onComplete(placed -> advance());
                }
            }
        }
    }

    private static List<Write> takeUnplaced(List<Backlog> bulk) {
        List<Write> taken = new ArrayList<>();
        long bytes = 0;
        for (Backlog backlog : bulk) {
            for (Write write : backlog.writes) {
                if (write.stage == Write.Stage.UNPLACED && bytes < MAX_OBJECT_BYTES) {
                    write.stage = Write.Stage.UPLOADING;
                    backlog.unplacedBytes -= write.bytes;
                    bytes += write.bytes;
                    taken.add(write);
                }
            }
        }
        return taken;
    }

    private List<Write> takeReady() {
        List<Write> ready = new ArrayList<>();
        long bytes = 0;
        // Each backlog goes to the back of the line, so a full commit starves none.
        for (int left = backlogs.size(); left > 0 && bytes < MAX_COMMIT_BYTES; left--) {
            Map.Entry<PartitionLog, Backlog> first = backlogs.pollFirstEntry();
            Backlog backlog = first.getValue();
            while (!backlog.writes.isEmpty()
                    && bytes < MAX_COMMIT_BYTES
                    && isReady(backlog.writes.element(), backlog)) {
                Write write = backlog.writes.remove();
                backlog.unplacedBytes -= write.stage == Write.Stage.UNPLACED ? write.bytes : 0;
                bytes += (write.upload == null ? write.bytes : 0) + write.scheduledRuns * BYTES_PER_SCHEDULED_RUN;
                ready.add(write);
            }
            if (!backlog.writes.isEmpty()) {
                backlogs.putLast(first.getKey(), backlog);
            }
        }
        return ready;
    }

    private static boolean isReady(Write write, Backlog backlog) {
        return write.stage == Write.Stage.PLACED || (write.stage == Write.Stage.UNPLACED && !backlog.awaitsUpload);
    }

    private void commit(List<Write> writes) {
        if (writes.isEmpty()) {
            return;
        }
        committing = writes;
        List<BatchRow> rows = new ArrayList<>(writes.size());
        List<UUID> completedObjects = new ArrayList<>();
        Set<UUID> sharedObjects = new HashSet<>();
        for (Write write : writes) {
            rows.addAll(write.rows());
            if (write.upload != null && write.upload.sharedByTopics) {
                sharedObjects.add(write.upload.object);
            }
            if (write.upload != null && --write.upload.uncommittedWrites == 0) {
                completedObjects.add(write.upload.object);
            }
        }
        Futures.attempt(() -> tables.append(rows, completedObjects, sharedObjects))
                .onFailure(failure -> {
                    CellbusException outcome = Failures.ofWrite(failure);
                    writes.forEach(write -> write.stored.tryFail(outcome));
                    session.end(failure);
                })
                .onSuccess(lost -> {
                    committing = List.of();
                    lost.forEach(partition -> leases.drop(partition, Leases.deleted()));
                    // The database can work on the next commit while this one is answered.
                    advance();
                    finish(writes, lost);
                    count(rows);
                });
    }

    private static void finish(List<Write> writes, Set<LeaseKey> lost) {
        for (Write write : writes) {
            if (lost.contains(write.log.key())) {
                write.stored.tryFail(Leases.deleted());
            } else {
                write.log.committed(write);
            }
        }
        writes.forEach(write -> write.log.wakeReaders());
    }

    private void count(List<BatchRow> rows) {
        commits.increment();
        for (BatchRow row : rows) {
            messages.increment(row.count());
            (row.location() instanceof Location.Inline ? databaseBytes : objectBytes)
                    .increment(row.location().size());
        }
    }
}
