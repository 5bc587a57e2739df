package io.cellbus.streaming.runner;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.SourceStart;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.engine.core.Budget;
import io.cellbus.engine.flow.Counters;
import io.cellbus.engine.flow.Dataflow;
import io.cellbus.engine.sink.Output;
import io.cellbus.streaming.checkpoint.Superseded;
import io.cellbus.streaming.input.Bell;
import io.cellbus.streaming.input.Source;
import io.cellbus.streaming.input.Upstream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Runs a plan for one caller: to its end if it is bounded. For one thread, which may wait. */
public final class TransientRun implements AutoCloseable {
    private final Allowance allowance;
    private final Dataflow flow;
    private final Reading reading;
    private volatile boolean stopped;
    private boolean started;
    private boolean ended;

    /** The starts may be left out, to read all. */
    record Request(String workspace, Plan plan, List<SourceStart> starts, long maxStateBytes) {}

    TransientRun(Request request, Output output, Commons commons, Upstream upstream) {
        Plan plan = request.plan();
        Bell bell = new Bell();
        this.allowance = new Allowance(
                commons,
                bell::ring,
                request.maxStateBytes(),
                () -> Reason.TOO_LARGE.because("The query needs more than " + request.maxStateBytes()
                        + " bytes of memory. Narrow it, or save it as a query with a larger maxStateBytes."),
                this::requireWanted);
        try {
            this.flow = new Dataflow(plan, allowance.budget(), output, commons.helpers, false);
        } catch (RuntimeException e) {
            allowance.close();
            throw e instanceof MemoryPool.Crowded ? crowded() : e;
        }
        List<Source> sources = new ArrayList<>();
        for (StreamSource stream : plan.getSourcesList()) {
            SourceStart start = request.starts().isEmpty()
                    ? SourceStart.getDefaultInstance()
                    : request.starts().get(sources.size());
            sources.add(FlowProcessor.sourceOf(stream, FlowProcessor.positionOf(stream.getTopic(), start), false));
        }
        this.reading = new Reading(
                request.workspace(),
                commons,
                upstream,
                sources,
                plan.getBounded(),
                bell,
                new FlowProcessor(flow),
                allowance::check);
    }

    private void requireWanted() {
        if (stopped) {
            throw new Superseded();
        }
    }

    private static CellbusException crowded() {
        return Reason.OVERLOADED.because(
                "The server's memory for queries is taken, and this one is the largest. Narrow it, or try again later.");
    }

    /**
     * Waits for input, and runs one short turn, which ends early once {@code enough} holds.
     *
     * @return false, having given no output, if it has been stopped or has given all
     */
    public boolean advance(BooleanSupplier enough) {
        try {
            return !stopped && !ended && turn(enough);
        } catch (Superseded e) {
            return false;
        } catch (MemoryPool.Crowded e) {
            throw crowded();
        }
    }

    private boolean turn(BooleanSupplier enough) {
        allowance.trim();
        if (!started) {
            started = true;
            reading.inTurn(flow::start);
        } else if (flow.isSatisfied() || !reading.advance(() -> flow.isSatisfied() || enough.getAsBoolean())) {
            requireWanted();
            ended = true;
            reading.close();
            reading.inTurn(flow::finish);
        }
        return true;
    }

    /** For any thread. */
    public void stop() {
        stopped = true;
        reading.stop();
    }

    /** As {@link Reading#rest}. */
    public void rest() {
        reading.rest();
    }

    /** The output may charge it, during a turn, for the rows that it keeps. */
    public Budget budget() {
        return allowance.budget();
    }

    public Counters counters() {
        return flow.counters();
    }

    public long lost() {
        return reading.lost();
    }

    @Override
    public void close() {
        reading.close();
        allowance.close();
    }
}
