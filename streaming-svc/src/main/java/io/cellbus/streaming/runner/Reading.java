package io.cellbus.streaming.runner;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.streaming.checkpoint.StepLoop;
import io.cellbus.streaming.input.Bell;
import io.cellbus.streaming.input.InputReader;
import io.cellbus.streaming.input.Processor;
import io.cellbus.streaming.input.Source;
import io.cellbus.streaming.input.Upstream;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Reads topics into a processor for one caller, and commits nothing. For one thread, which may wait. */
public final class Reading implements AutoCloseable {
    private final String workspace;
    private final Commons commons;
    private final Bell bell;
    private final InputReader reader;
    private final Processor processor;

    /** Runs after each wake, and may throw. */
    private final Runnable check;

    private volatile boolean stopped;

    Reading(
            String workspace,
            Commons commons,
            Upstream upstream,
            List<Source> sources,
            boolean bounded,
            Bell bell,
            Processor processor,
            Runnable check) {
        this.check = check;
        this.workspace = workspace;
        this.commons = commons;
        this.bell = bell;
        this.processor = processor;
        this.reader = new InputReader(
                sources, bounded, new InputReader.Means(upstream, commons.transientInput, commons.nanos, bell::ring));
    }

    /**
     * Waits for input, and runs one short turn, which ends early once {@code enough} holds.
     *
     * @return false, having done nothing, if it has been stopped or its input has ended
     */
    public boolean advance(BooleanSupplier enough) {
        while (!stopped && !reader.isFinished()) {
            check.run();
            if (reader.isReady()) {
                inTurn(() -> {
                    long startNanos = commons.nanos.getAsLong();
                    reader.read(
                            processor,
                            () -> enough.getAsBoolean()
                                    || commons.nanos.getAsLong() - startNanos >= StepLoop.TURN_NANOS);
                });
                return true;
            }
            // The caller is told of an outage, since these connections end for good with the session.
            Optional<CellbusException> trouble = reader.trouble();
            if (trouble.isPresent() && trouble.get().reason() != Reason.OVERLOADED) {
                throw trouble.get();
            }
            bell.await(reader.nanosUntilDue());
        }
        return false;
    }

    void inTurn(Runnable work) {
        commons.capacity.runInStep(workspace, work);
    }

    /** For any thread. */
    public void stop() {
        stopped = true;
        bell.ring();
    }

    /** Comes before the caller waits for something else. It gives up the input that it has fetched ahead. */
    public void rest() {
        reader.shed();
        processor.dropLot();
    }

    /** The messages that were removed before they were read. */
    public long lost() {
        return reader.lost();
    }

    @Override
    public void close() {
        reader.close();
        processor.dropLot();
    }
}
