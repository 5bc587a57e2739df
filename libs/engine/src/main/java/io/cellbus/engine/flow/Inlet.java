package io.cellbus.engine.flow;

import io.cellbus.api.stored.StreamSource;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.row.Calc;
import io.cellbus.engine.sink.Appends;
import io.cellbus.engine.sink.RowFormat;
import io.cellbus.engine.sink.SpelledRows;
import io.cellbus.engine.source.Chunk;
import io.cellbus.engine.source.Decoder;
import io.cellbus.engine.source.Span;
import io.cellbus.engine.source.Watermarks;
import io.cellbus.expr.Faults;
import io.cellbus.expr.vector.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** A source, and the work on its messages that keeps no state, which any thread may do ahead of its turn. */
final class Inlet {
    /**
     * A chunk, and what the stateless nodes made of it.
     *
     * @param bytes about how much memory it takes, besides its messages
     */
    record Prepared(Chunk chunk, RowBatch rows, SpelledRows spelled, long failed, long bytes) {}

    final StreamSource source;
    final Node scan;
    final Watermarks watermarks = new Watermarks();

    /** Something waits for its watermark. */
    final boolean timed;

    /** What the chunks of a feed's last job took, from which the next feeds tell how far to work ahead. */
    long lastJobBytes = Feed.PREPARED_BYTES / 2;

    private final Decoder decoder;
    private final RowFormat format;
    private final List<Calc> calcs = new ArrayList<>();

    /** The last of the stateless nodes. */
    private final Node last;

    /** Set if the sink is all that follows them. */
    private final @Nullable Appends appends;

    Inlet(StreamSource source, boolean bounded, Node scan, RowFormat format) {
        this.source = source;
        this.scan = scan;
        this.timed = source.hasEventTime() && !bounded;
        this.decoder = new Decoder(source, bounded);
        this.format = format;
        Node node = scan;
        while (node.readers.size() == 1 && node.readers.getFirst().to().plan.hasCalc()) {
            node = node.readers.getFirst().to();
            calcs.add(new Calc(node.plan.getCalc()));
        }
        this.last = node;
        this.appends =
                node.readers.size() == 1 && node.readers.getFirst().to().operator instanceof Appends sink ? sink : null;
    }

    /** For any thread. */
    Prepared prepare(Span span) {
        Chunk chunk = decoder.decode(span);
        RowBatch rows = chunk.rows();
        Faults faults = new Faults();
        LongAdder bytes = new LongAdder();
        bytes.add((long) Column.BYTES_PER_ROW * span.size() * rows.columns().length);
        for (Calc calc : calcs) {
            rows = calc.apply(rows, faults, bytes::add);
        }
        SpelledRows spelled = appends == null ? SpelledRows.NONE : format.spell(rows);
        return new Prepared(chunk, rows, spelled, faults.rows(), bytes.sum() + spelled.json().length);
    }

    /** Passes its rows on, and then moves the watermark. */
    void run(int partition, Prepared prepared, long firstMessage) {
        prepared.chunk().arrive(firstMessage, watermarks.of(partition));
        if (appends != null) {
            appends.accept(prepared.rows(), prepared.spelled());
        } else if (prepared.rows().count() > 0) {
            last.emit(prepared.rows());
        }
        watermarks.advance(partition, prepared.chunk().watermark());
    }
}
