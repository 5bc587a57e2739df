package io.cellbus.client;

import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.api.v1.Order;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One Deliveries, decoded, and the order to handle it in. A strand is the messages that must stay in order: a key's
 * or a partition's. With several threads, the one that takes a strand's first message follows it to its end. Guarded
 * by the inbox's lock.
 */
final class Parcel {
    static final int NONE = -1;

    private final Order order;
    private final Window window;
    private final long arrivalNanos;
    private final List<Lease> leases = new ArrayList<>();
    private final @Nullable Received[] untaken;
    private final Lease[] leaseOf;
    private final BitSet followers = new BitSet();
    private final Set<Object> failedStrands = new HashSet<>();
    private final long bytesPerMessage;
    private int[] nextInStrand = {};
    private long bytesLeft;
    private int count;
    private int cursor;
    private int finished;
    private long startNanos;

    Parcel(Deliveries deliveries, boolean concurrent, Window window, long arrivalNanos) {
        this.order = deliveries.getOrder();
        this.window = window;
        this.arrivalNanos = arrivalNanos;
        int announced = announced(deliveries);
        untaken = new Received[announced];
        leaseOf = new Lease[announced];
        deliveries.getDeliveriesList().forEach(this::decode);
        if (count != announced) {
            throw Reason.CORRUPT_BATCH.because("A delivery names offsets that its batch does not hold.");
        }
        bytesLeft = deliveries.getBytes();
        bytesPerMessage = bytesLeft / Math.max(1, count);
        if (concurrent && (order == Order.KEY || order == Order.PARTITION)) {
            linkStrands();
        }
    }

    private static int announced(Deliveries deliveries) {
        long count = 0;
        for (Delivery delivery : deliveries.getDeliveriesList()) {
            for (DeliveredRange range : delivery.getRangesList()) {
                count += range.getEnd() - range.getStart();
            }
        }
        return Math.toIntExact(count);
    }

    private void decode(Delivery delivery) {
        Lease lease = new Lease(delivery);
        leases.add(lease);
        Instant time = Instant.ofEpochMilli(delivery.getBatch().getPublishTimeMillis());
        long firstOffset = delivery.getBatch().getFirstOffset();
        RecordReader records = Batch.parse(delivery.getBatch().getData()).reader();
        for (DeliveredRange range : delivery.getRangesList()) {
            while (firstOffset + records.offsetDelta() + 1 < range.getEnd() && records.next()) {
                long offset = firstOffset + records.offsetDelta();
                if (offset >= range.getStart() && offset < range.getEnd()) {
                    lease.hold(offset);
                    leaseOf[count] = lease;
                    untaken[count++] = new Received(
                            records.toMessage(), lease.partition(), offset, time, range.getAttempt(), lease.topic());
                }
            }
        }
    }

    private void linkStrands() {
        nextInStrand = new int[count];
        Map<Object, Integer> lastOfStrand = new HashMap<>();
        for (int index = 0; index < count; index++) {
            nextInStrand[index] = NONE;
            Received message = untaken[index];
            Object strand = message == null ? null : strandOf(message);
            Integer previous = strand == null ? null : lastOfStrand.put(strand, index);
            if (previous != null) {
                nextInStrand[previous] = index;
                followers.set(index);
            }
        }
    }

    private @Nullable Object strandOf(Received message) {
        Object withinTopic = switch (order) {
            case PARTITION -> message.partition();
            case KEY -> message.message().key();
            default -> null;
        };
        String topic = message.topic();
        return topic == null || withinTopic == null ? withinTopic : Map.entry(topic, withinTopic);
    }

    void takeCredits() {
        window.took(count);
    }

    int count() {
        return count;
    }

    long arrivalNanos() {
        return arrivalNanos;
    }

    List<Lease> leases() {
        return leases;
    }

    Lease leaseOf(int index) {
        return leaseOf[index];
    }

    boolean started() {
        return cursor > 0;
    }

    void start(long now) {
        startNanos = now;
    }

    /** The next message that any thread may take, or NONE. */
    int nextFree() {
        int index = followers.nextClearBit(cursor);
        cursor = index + 1;
        return index < count ? index : NONE;
    }

    /** The message that only the thread which had this one may take, or NONE. */
    int following(int index) {
        return nextInStrand.length == 0 ? NONE : nextInStrand[index];
    }

    /** Null if it was taken before. */
    @Nullable
    Received take(int index) {
        Received message = untaken[index];
        untaken[index] = null;
        return message;
    }

    /** The strand's later messages must go back untried. */
    void failStrand(Received message) {
        Object strand = strandOf(message);
        if (strand != null) {
            failedStrands.add(strand);
        }
    }

    boolean strandFailed(Received message) {
        return !failedStrands.isEmpty() && failedStrands.contains(strandOf(message));
    }

    /** Gives one message's credits back, and returns whether it was the last. */
    boolean finishOne() {
        boolean last = ++finished == count;
        long bytes = last ? bytesLeft : bytesPerMessage;
        bytesLeft -= bytes;
        window.giveBack(1, bytes);
        return last;
    }

    void reportPace(long now) {
        if (started()) {
            window.paced(count, now - startNanos);
        }
    }

    /** Whether every message is finished, and the cell has heard. */
    boolean settled() {
        return finished == count && leases.stream().noneMatch(Lease::holdsAny);
    }
}
