package io.cellbus.pubsub.log;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.Region;
import io.cellbus.fluxdb.objects.ObjectStore;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.LeaseKey;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Reads batches from the database and the object store, and checks each against its checksum and its row. Only a few
 * loads run at once, which bounds their memory. For the session's context only.
 */
final class BatchLoader {
    private static final int MAX_LOADS = 6;

    private final Context context;
    private final LogTables tables;
    private final ObjectStore store;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int running;

    BatchLoader(Context context, LogTables tables, ObjectStore store) {
        this.context = context;
        this.tables = tables;
        this.store = store;
    }

    /** Stops short of a damaged batch, and fails if that is the first. */
    Future<List<LogBatch>> load(LeaseKey partition, long offset, int maxBytes) {
        Promise<List<LogBatch>> loaded = Promise.promise();
        waiting.add(() -> Futures.attempt(() -> tables.readBatches(partition, offset, maxBytes))
                .compose(rows -> rows.stream().allMatch(row -> row.location() instanceof BatchRow.Inline)
                        ? Future.succeededFuture(assemble(rows, offset))
                        : context.executeBlocking(() -> assemble(rows, offset), false))
                .onComplete(loaded)
                .onComplete(done -> {
                    running--;
                    context.runOnContext(now -> startWaiting());
                }));
        startWaiting();
        return loaded.future();
    }

    boolean isBusy() {
        return running >= MAX_LOADS;
    }

    private void startWaiting() {
        while (running < MAX_LOADS && !waiting.isEmpty()) {
            running++;
            waiting.remove().run();
        }
    }

    private List<LogBatch> assemble(List<BatchRow> rows, long offset) {
        List<LogBatch> batches = new ArrayList<>(rows.size());
        try {
            long next = offset;
            for (int from = 0, to; from < rows.size(); from = to) {
                to = endOfAdjacent(rows, from);
                Region bytes = bytesOf(rows.subList(from, to));
                int position = 0;
                for (BatchRow row : rows.subList(from, to)) {
                    if (row.firstOffset() > next) {
                        throw damaged(row, "The rows before it, from offset " + next + ", are missing.");
                    }
                    batches.add(verify(row, bytes.slice(position, row.location().size())));
                    position += row.location().size();
                    next = row.endOffset();
                }
            }
        } catch (CellbusException e) {
            if (batches.isEmpty()) {
                throw e;
            }
        }
        return batches;
    }

    /** Rows that lie back to back in one object take one read. */
    private static int endOfAdjacent(List<BatchRow> rows, int from) {
        int to = from + 1;
        while (to < rows.size()
                && rows.get(to - 1).location() instanceof BatchRow.InObject before
                && rows.get(to).location() instanceof BatchRow.InObject after
                && before.object().equals(after.object())
                && before.offset() + before.size() == after.offset()) {
            to++;
        }
        return to;
    }

    private Region bytesOf(List<BatchRow> adjacent) {
        BatchRow first = adjacent.getFirst();
        return switch (first.location()) {
            case BatchRow.Inline inline -> inline.bytes();
            case BatchRow.InObject at -> {
                int length =
                        adjacent.stream().mapToInt(row -> row.location().size()).sum();
                try {
                    yield Region.of(store.read(LogTables.objectName(at.object()), at.offset(), length));
                } catch (NoSuchFileException e) {
                    throw damaged(first, "The object is missing.");
                } catch (EOFException e) {
                    throw damaged(first, "The object is cut short.");
                } catch (IOException e) {
                    throw Reason.UNAVAILABLE.because(
                            "The object store failed (" + Failures.rootMessage(e) + "). Try again shortly.", e);
                }
            }
        };
    }

    private static LogBatch verify(BatchRow row, Region bytes) {
        Batch batch;
        try {
            batch = Batch.parse(bytes);
        } catch (CellbusException e) {
            throw damaged(row, e.problem().getDetail());
        }
        if (batch.count() != row.count() || !batch.producer().equals(row.producer())) {
            throw damaged(row, "The bytes are those of another batch.");
        }
        return new LogBatch(row.firstOffset(), row.epoch(), row.timeMillis(), batch);
    }

    private static CellbusException damaged(BatchRow row, String cause) {
        String place = row.location() instanceof BatchRow.InObject at
                ? "the object " + LogTables.objectName(at.object())
                : "the database";
        return Reason.DATA_CORRUPT.because("Offsets " + row.firstOffset() + " to " + (row.endOffset() - 1)
                + " of partition " + row.partition().part() + ", in " + place + ", cannot be read. " + cause
                + " Restore it from a backup, or seek past these offsets.");
    }
}
