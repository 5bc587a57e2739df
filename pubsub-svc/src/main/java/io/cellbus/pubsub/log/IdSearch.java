package io.cellbus.pubsub.log;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.cellbus.platform.lease.Leases;
import io.cellbus.pubsub.segment.PlacedBatch;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the message with an id, from the newest back. No index reaches beyond the dedup window, so it reads the
 * log, in ever longer stretches of each partition. For the session's context only.
 */
public final class IdSearch {
    private static final long PATIENCE_MILLIS = 20_000;
    private static final int FIRST_STRETCH = 256;
    private static final int READ_BYTES = Limits.MIB;
    private static final int MAX_STRETCH_BYTES = 16 * Limits.MIB;

    public record Found(int partition, long offset, long timeMillis) {}

    /** What is left to search of one partition. */
    private static final class Rest {
        final LeaseKey partition;
        final long start;
        long end;
        long stretch = FIRST_STRETCH;

        Rest(LeaseKey partition, long start, long end) {
            this.partition = partition;
            this.start = start;
            this.end = end;
        }
    }

    private final StoredLog stored;
    private final InstantSource clock;
    private final byte[] id;
    private final long deadlineMillis;
    private final List<Rest> rests = new ArrayList<>();
    private @Nullable Found newest;

    public IdSearch(StoredLog stored, InstantSource clock, ByteString id) {
        this.stored = stored;
        this.clock = clock;
        this.id = id.toByteArray();
        this.deadlineMillis = clock.millis() + PATIENCE_MILLIS;
    }

    /** Searches each partition below its end. */
    public Future<Optional<Found>> run(List<LeaseKey> partitions, List<Long> ends) {
        return stored.startOffsets(partitions)
                .compose(starts -> {
                    for (int i = 0; i < partitions.size(); i++) {
                        rests.add(new Rest(partitions.get(i), starts.get(i), ends.get(i)));
                    }
                    return Futures.repeatWhile(this::goesOn, this::round);
                })
                .map(done -> Optional.ofNullable(newest));
    }

    private boolean goesOn() {
        rests.removeIf(rest -> rest.end <= rest.start);
        return newest == null && !rests.isEmpty();
    }

    private Future<?> round() {
        Iterator<Rest> each = rests.iterator();
        return Futures.repeatWhile(each::hasNext, () -> new Stretch(each.next()).search());
    }

    private final class Stretch {
        final Rest rest;
        long first;
        long next;
        long bytes;

        Stretch(Rest rest) {
            this.rest = rest;
            this.first = Math.max(rest.start, rest.end - rest.stretch);
            this.next = first;
        }

        Future<?> search() {
            return Futures.repeatWhile(() -> next < rest.end, this::readOn).onSuccess(searched -> {
                rest.end = first;
                rest.stretch *= bytes < MAX_STRETCH_BYTES ? 2 : 1;
            });
        }

        private Future<?> readOn() {
            if (clock.millis() > deadlineMillis) {
                next = rest.end;
                return newest == null ? giveUp() : Future.succeededFuture();
            }
            return stored.read(rest.partition, next, READ_BYTES, rest.end).compose(batches -> {
                if (batches.isEmpty()) {
                    throw Leases.deleted();
                }
                first = Math.min(first, batches.getFirst().firstOffset());
                next = batches.getLast().endOffset();
                bytes += batches.stream().mapToLong(LogBatch::storedBytes).sum();
                List<PlacedBatch> placed = batches.stream()
                        .filter(batch -> !batch.isEmpty() && batch.firstOffset() < rest.end)
                        .map(LogBatch::placed)
                        .toList();
                return Vertx.currentContext()
                        .executeBlocking(() -> lastIn(placed, rest), false)
                        .onSuccess(found -> found.ifPresent(IdSearch.this::keepIfNewest));
            });
        }
    }

    private Optional<Found> lastIn(List<PlacedBatch> batches, Rest rest) {
        Found last = null;
        for (PlacedBatch placed : batches) {
            for (RecordReader record = placed.batch().reader(); record.next(); ) {
                int at = record.start(Field.ID);
                long offset = placed.firstOffset() + record.offsetDelta();
                if (record.length(Field.ID) == id.length
                        && offset >= rest.start
                        && Arrays.equals(record.array(), at, at + id.length, id, 0, id.length)) {
                    last = new Found(rest.partition.part(), offset, placed.timeMillis());
                }
            }
        }
        return Optional.ofNullable(last);
    }

    private void keepIfNewest(Found found) {
        if (newest == null || found.timeMillis() >= newest.timeMillis()) {
            newest = found;
        }
    }

    private Future<?> giveUp() {
        List<Rest> open = rests.stream().filter(rest -> rest.end > rest.start).toList();
        return stored.timesAt(
                        Lists.transform(open, rest -> rest.partition), Lists.transform(open, rest -> rest.end - 1))
                .map(times -> {
                    Instant reached = Instant.ofEpochMilli(Math.min(Collections.max(times), clock.millis()) + 1);
                    throw Reason.TOO_LARGE.because(
                            "The topic is too large to search in one call. No message since " + reached
                                    + " has this id: give that time as publishedBefore to search on, or name the partition.");
                });
    }
}
