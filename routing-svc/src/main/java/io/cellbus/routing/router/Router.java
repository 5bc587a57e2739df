package io.cellbus.routing.router;

import com.google.protobuf.ByteString;
import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.stored.RouterNotes;
import io.cellbus.expr.Faults;
import io.cellbus.expr.MessageRows;
import io.cellbus.platform.relay.Copies;
import io.cellbus.platform.relay.Derivation;
import io.cellbus.platform.relay.Records;
import io.cellbus.platform.relay.RowList;
import io.cellbus.platform.worker.ResourceWorkers;
import io.cellbus.routing.matching.Authority;
import io.cellbus.routing.matching.Sorting;
import io.cellbus.routing.matching.Walk;
import io.cellbus.routing.topology.Topology;
import java.util.BitSet;
import java.util.concurrent.TimeUnit;

/** Derives the copies of an exchange's inbox, each message's by the bindings of its own time. For one thread. */
final class Router implements Derivation {
    /** Bounds a step's lists of copies. */
    private static final int MATCHES_PER_STEP = 2_000_000;

    /** With costly filters, a step and each of its walks take fewer rows, so that other exchanges get their turn. */
    private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long WALK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final ResourceWorkers.Assignment exchange;
    private final Routers.Shared shared;
    private final Timeline timeline;
    private final RouterNotes.Builder notes;
    private long passedVersion;
    private int rowsAtOnce = 1;

    Router(ResourceWorkers.Assignment exchange, Routers.Shared shared, RouterNotes notes, long incarnation) {
        this.exchange = exchange;
        this.shared = shared;
        this.timeline = new Timeline(notes, incarnation);
        this.notes = notes.toBuilder();
    }

    @Override
    public void prepare(long head) {
        shared.topologies().cutsAfter(exchange.id(), timeline.latest()).forEach(cut -> timeline.adopt(cut, head));
    }

    @Override
    public long derive(Records input, long atLeast, boolean fresh, Copies copies) {
        if (input.size() == 0) {
            return input.end();
        }
        Topology topology = shared.topologies().atLeast(exchange.parent(), timeline.latest());
        Authority authority = Authority.of(
                shared.principals(),
                exchange.workspace(),
                () -> shared.topologies().current(exchange.parent()));
        Sorting sorting = new Sorting(exchange.id(), authority, copies);
        MessageRows scratch = new MessageRows();
        Faults faults = new Faults();
        // Even if every route matches every message, one walk stays near the bound.
        int mostRows = Math.clamp(2 * MATCHES_PER_STEP / (topology.live().routes() + 1), 1, MessageRows.CAPACITY);
        long deadline = System.nanoTime() + STEP_NANOS;
        int row = 0;
        int unroutable = 0;
        for (long matches = 0; row < input.size(); ) {
            long offset = input.offset(row);
            long began = System.nanoTime();
            if (row > 0 && offset >= atLeast && (matches >= MATCHES_PER_STEP || began - deadline > 0)) {
                break;
            }
            int count = Math.min(rowsAtOnce, input.rowOf(timeline.endOfVersionAt(offset)) - row);
            Walk walk = new Walk(topology, timeline.versionAt(offset), input, row, count, scratch);
            unroutable += keepUnrouted(sorting.add(walk, row, faults), row, count, copies);
            matches += walk.matches();
            row += count;
            rowsAtOnce = Math.clamp(System.nanoTime() - began < WALK_NANOS ? 2 * count : count / 2, 1, mostRows);
        }
        if (fresh) {
            count(row, unroutable, faults);
        }
        return row < input.size() ? input.offset(row) : input.end();
    }

    private int keepUnrouted(BitSet routed, int firstRow, int count, Copies copies) {
        if (routed.cardinality() < count) {
            RowList kept = copies.to(ExchangeTopics.unroutable(exchange.name()));
            for (int row = routed.nextClearBit(0); row < count; row = routed.nextClearBit(row + 1)) {
                kept.add(firstRow + row);
            }
        }
        return count - routed.cardinality();
    }

    private void count(int messages, int unroutable, Faults faults) {
        notes.setUnroutable(notes.getUnroutable() + unroutable)
                .setNotJson(notes.getNotJson() + faults.notJson())
                .setWrongType(notes.getWrongType() + faults.wrongType())
                .setFailed(notes.getFailed() + faults.failed());
        shared.metrics().counter("cellbus.routing.messages").increment(messages);
        shared.metrics().counter("cellbus.routing.unroutable").increment(unroutable);
    }

    @Override
    public ByteString notes() {
        return timeline.writeTo(notes).build().toByteString();
    }

    @Override
    public void release(long floor) {
        timeline.forgetBefore(floor);
        if (timeline.versionAt(floor) > passedVersion) {
            shared.topologies().pass(exchange.parent(), exchange.id(), timeline.versionAt(floor));
            passedVersion = timeline.versionAt(floor);
        }
    }
}
