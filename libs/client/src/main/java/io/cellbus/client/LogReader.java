package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.StoredBatch;
import io.cellbus.client.transport.Connection;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads one partition in order, and moves no cursor. The next fetch is under way while the caller works. For one
 * thread, though any may close it. A replaced topic, a lost tail or a bad checksum throws. Offsets may have gaps,
 * and messages that were removed before it got to them are counted in {@link #lost} and logged.
 */
public final class LogReader implements AutoCloseable {
    private static final Logger LOG = System.getLogger(LogReader.class.getName());
    private static final int FETCH_BYTES = 2 * Limits.MIB;

    /** A poll decodes about this much, so its messages are still in the processor's cache when they are used. */
    private static final int POLL_BYTES = 200 * Limits.KIB;

    private static final int FETCH_WAIT_SECONDS = 20;

    private record Fetched(StoredBatch stored, Batch batch) {}

    private final Connection connection;
    private final Set<LogReader> open;
    private final FetchRequest.Builder request;
    private final Queue<Fetched> fetched = new ArrayDeque<>();
    private volatile RetriedCall<FetchRequest, FetchResponse> fetch;
    private volatile boolean closed;
    private @Nullable CellbusException corruption;
    private long position;
    private long endOffset = -1;
    private long lost;
    private boolean seeksBeginning;

    LogReader(Connection connection, FetchRequest start, boolean seeksBeginning, Set<LogReader> open) {
        this.connection = connection;
        this.open = open;
        this.request = start.toBuilder().setMaxBytes(FETCH_BYTES);
        this.seeksBeginning = seeksBeginning;
        this.position = start.getOffset();
        // The first fetch does not wait, so that the end offset and the incarnation are known at once.
        this.fetch = new RetriedCall<>(connection, TopicRpcs.FETCH, request.build(), Cellbus.OUTAGE);
        request.getWaitBuilder().setSeconds(FETCH_WAIT_SECONDS);
    }

    /**
     * The next messages, or none if the wait passes first. It throws UNAVAILABLE after two minutes of outage, and
     * can be called again.
     */
    public List<Received> poll(Duration wait) {
        Blocking.refuseOnEventLoop("poll");
        long start = System.nanoTime();
        List<Received> messages = decodeSome();
        while (messages.isEmpty() && Blocking.ended(fetch.result(), wait.minusNanos(System.nanoTime() - start))) {
            takeFetch();
            messages = decodeSome();
        }
        return messages;
    }

    /** How many messages retention or erasure removed before this reader got to them. */
    public long lost() {
        return lost;
    }

    /** The lowest offset that poll may still return. */
    public long position() {
        return position;
    }

    /** The partition's end at the last fetch. It waits for the first one. */
    public long endOffset() {
        if (endOffset < 0) {
            Blocking.refuseOnEventLoop("endOffset");
            takeFetch();
        }
        return endOffset;
    }

    private void takeFetch() {
        try {
            FetchResponse response = Blocking.await(fetch.result());
            endOffset = response.getEndOffset();
            request.setIncarnation(response.getIncarnation());
            response.getBatchesList().forEach(this::accept);
            if (corruption == null) {
                passGaps(response);
            }
        } finally {
            if (!closed && fetch.result().isDone()) {
                request.setOffset(Math.max(request.getOffset(), position));
                fetch = new RetriedCall<>(connection, TopicRpcs.FETCH, request.build(), Cellbus.OUTAGE);
            }
        }
    }

    private void accept(StoredBatch stored) {
        if (corruption != null) {
            return;
        }
        try {
            Batch batch = Batch.parse(stored.getData());
            fetched.add(new Fetched(stored, batch));
            // With gaps in it, the batch ends later than this, and the response says where.
            long denseEnd = stored.getFirstOffset() + batch.count();
            if (denseEnd > request.getOffset()) {
                request.setOffset(denseEnd).setEpoch(stored.getEpoch());
            }
        } catch (CellbusException e) {
            corrupt(stored, e);
        }
    }

    private void passGaps(FetchResponse response) {
        if (response.getLost() > 0 && !seeksBeginning) {
            lost += response.getLost();
            LOG.log(
                    Level.WARNING,
                    "Lost {0} of the messages in partition {1} of {2}: they were removed before they were read.",
                    response.getLost(),
                    Integer.toString(request.getPartition()),
                    request.getTopic());
        }
        seeksBeginning = false;
        if (response.getNextOffset() > request.getOffset()) {
            // The epoch is that of the message just before the offset, and there may be none.
            request.setOffset(response.getNextOffset()).clearEpoch();
        }
    }

    private void corrupt(StoredBatch stored, CellbusException cause) {
        corruption = cause.at("Topic " + request.getTopic() + ", partition " + request.getPartition() + ", offset "
                + stored.getFirstOffset());
    }

    /** What lies before a corrupt batch is returned first. */
    private List<Received> decodeSome() {
        if (closed) {
            throw closedFailure();
        }
        ArrayList<Received> messages = new ArrayList<>();
        for (int bytes = 0; !fetched.isEmpty() && (bytes < POLL_BYTES || messages.isEmpty()); ) {
            Fetched next = fetched.remove();
            messages.ensureCapacity(messages.size() + next.batch().count());
            try {
                decode(next, messages);
            } catch (CellbusException e) {
                corrupt(next.stored(), e);
                fetched.clear();
            }
            bytes += next.batch().recordBytes();
        }
        if (messages.isEmpty() && corruption != null) {
            throw corruption;
        }
        if (fetched.isEmpty() && corruption == null) {
            position = Math.max(position, request.getOffset());
        }
        return messages;
    }

    private void decode(Fetched next, List<Received> into) {
        Instant time = Instant.ofEpochMilli(next.stored().getPublishTimeMillis());
        long firstOffset = next.stored().getFirstOffset();
        int partition = request.getPartition();
        RecordReader records = next.batch().reader();
        while (records.next()) {
            long offset = firstOffset + records.offsetDelta();
            if (offset >= position) {
                into.add(new Received(records.toMessage(), partition, offset, time, 0, null));
                position = offset + 1;
            }
        }
    }

    private static CellbusException closedFailure() {
        return Reason.CLOSED.because("The reader is closed.");
    }

    /** A poll that is waiting throws CLOSED. */
    @Override
    public void close() {
        closed = true;
        fetch.abandon(closedFailure());
        open.remove(this);
    }
}
