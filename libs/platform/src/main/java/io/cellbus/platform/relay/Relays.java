package io.cellbus.platform.relay;

import io.cellbus.api.CellbusException;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.RelayState;
import io.cellbus.platform.Futures;
import io.cellbus.platform.WorkThreads;
import io.cellbus.platform.lease.Journal;
import io.cellbus.platform.lease.Session;
import io.cellbus.platform.resource.Kind;
import io.cellbus.platform.resource.Resource;
import io.cellbus.platform.service.Neighbour;
import io.cellbus.platform.worker.ResourceWorkers;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Relay} for each resource of a kind, for the length of a session. Any thread may call it. */
public final class Relays {
    /**
     * The names that a resource's relay uses.
     *
     * @param hold a subscription, which keeps retention from the input that is still needed
     */
    public record Wiring(String input, String hold, String deadLetterTopic) {}

    /** What differs from one kind of resource to another. */
    public interface Blueprint {
        Wiring wiringOf(String name);

        Relay.Resumption derivationOf(ResourceWorkers.Assignment resource);
    }

    private final Session session;
    private final Blueprint blueprint;
    private final Journal journal;
    private final PubSubLink link;
    private final Capacity capacity =
            new Capacity(Runtime.getRuntime().maxMemory(), 0, count -> new WorkThreads("relay", count));
    private final ResourceWorkers workers;

    /** To be made on the session's context. */
    public Relays(Session session, Neighbour pubsub, Kind<?> kind, Blueprint blueprint, MeterRegistry metrics) {
        this.session = session;
        this.blueprint = blueprint;
        this.journal = new Journal(session);
        this.link = new PubSubLink(session, pubsub);
        this.workers = new ResourceWorkers(session, kind, this::run, metrics);
    }

    /** Makes a topic for messages that are set aside, unless it exists. */
    public Future<?> ensureLasting(String workspace, String topic) {
        return link.ensureLasting(workspace, topic);
    }

    /** Holds the resource's input, which must exist, and starts its relay unless that runs somewhere. */
    public Future<Void> start(Resource<?> resource) {
        return hold(resource.workspace(), blueprint.wiringOf(resource.name()))
                .compose(held ->
                        Futures.on(session.context(), () -> workers.start(ResourceWorkers.Assignment.of(resource))));
    }

    private Future<?> hold(String workspace, Wiring wiring) {
        return link.hold(workspace, wiring.hold(), wiring.input());
    }

    /** Runs a computation that is as costly as a step, under the same bounds, and waits for it. */
    public <T> T asStep(String workspace, Supplier<T> work) {
        return capacity.inStep(workspace, work);
    }

    /** As last recorded, by whichever replica. */
    public Future<RelayState> stateOf(Resource<?> resource) {
        return history(ResourceWorkers.Assignment.of(resource)).map(Relays::latest);
    }

    private Future<Journal.History> history(ResourceWorkers.Assignment resource) {
        return Futures.on(session.context(), () -> journal.read(resource.key()));
    }

    private static RelayState latest(Journal.History history) {
        return history.entries().isEmpty()
                ? RelayState.getDefaultInstance()
                : Frames.decode(
                        RelayState.getDefaultInstance(), history.entries().getLast());
    }

    private void run(ResourceWorkers.Assignment resource, Future<Void> stop) throws InterruptedException {
        Recorder recorder = new Recorder(Futures.await(history(resource)));
        Wiring wiring = blueprint.wiringOf(resource.name());
        try {
            Futures.await(hold(resource.workspace(), wiring));
            Relay relay = new Relay(
                    new Relay.Identity(resource.key(), resource.workspace(), wiring.input(), wiring.deadLetterTopic()),
                    new Relay.Means(
                            link.busFor(resource.workspace(), wiring), recorder::record, capacity, System::nanoTime),
                    recorder.state,
                    blueprint.derivationOf(resource));
            stop.onSuccess(now -> relay.wake());
            relay.run(stop::isComplete);
        } catch (RuntimeException e) {
            recorder.note(
                    e instanceof CellbusException ? e.getMessage() : "It failed; the server's log has the cause.");
            throw e;
        }
    }

    private final class Recorder implements Journal.Keeper {
        private final Journal.Book book;
        private volatile RelayState state;

        Recorder(Journal.History history) {
            this.book = journal.open(history, this);
            this.state = latest(history);
        }

        void record(RelayState next) {
            state = next;
            Futures.await(Futures.on(session.context(), book::saveWhole));
        }

        void note(@Nullable String error) {
            if (error != null && !error.equals(state.getLastError())) {
                record(state.toBuilder().setLastError(error).build());
            }
        }

        @Override
        public byte[] takeSnapshot() {
            return state.toByteArray();
        }
    }
}
