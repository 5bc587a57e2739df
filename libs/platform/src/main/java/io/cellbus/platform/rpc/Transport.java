package io.cellbus.platform.rpc;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Stored;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.auth.Authenticator;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import jakarta.inject.Singleton;
import java.time.InstantSource;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What gRPC and REST share: admission, the memory budgets and the metrics. Thread-safe. */
@Singleton
public final class Transport {
    private static final int STREAMS = 4000;
    private static final int STREAMS_PER_WORKSPACE = 1000;

    private final Seats streams = new Seats("streams of results", STREAMS, STREAMS_PER_WORKSPACE);
    private final MemoryBudget requestMemory = MemoryBudget.ofHeap();
    private final MemoryBudget replyMemory = MemoryBudget.ofHeap();

    /** Apart, so that callers without a token cannot crowd out those with one. */
    private final MemoryBudget anonymousMemory = new MemoryBudget(4 * Limits.MIB);

    private final Vertx vertx;
    private final Authenticator authenticator;
    private final MeterRegistry metrics;

    Transport(Vertx vertx, Authenticator authenticator, MeterRegistry metrics) {
        this.vertx = vertx;
        this.authenticator = authenticator;
        this.metrics = metrics;
        Gauge.builder("cellbus.memory.requests.bytes", requestMemory::reservedBytes)
                .register(metrics);
        Gauge.builder("cellbus.memory.replies.bytes", replyMemory::reservedBytes)
                .register(metrics);
    }

    public static CellbusException clientGone() {
        return Reason.CLOSED.because("The client has gone.");
    }

    public Vertx vertx() {
        return vertx;
    }

    public MemoryBudget requestMemory(Endpoint<?, ?> endpoint) {
        return endpoint.anonymous() ? anonymousMemory : requestMemory;
    }

    public Gate gateFor(Endpoint<?, ?> endpoint) {
        return new Gate(endpoint, authenticator, InstantSource.system());
    }

    /** Renders and writes a reply within the budget, and cuts off a client that does not read it. */
    public Future<Void> send(
            Endpoint<?, ?> endpoint, HttpServerResponse response, long bytes, Supplier<Future<Void>> write) {
        MemoryBudget memory = endpoint.anonymous() ? anonymousMemory : replyMemory;
        if (!memory.tryReserve(bytes)) {
            return Future.failedFuture(MemoryBudget.exhausted().withStored(Stored.UNKNOWN));
        }
        Future<Void> written = Futures.attempt(write);
        if (!written.isComplete()) {
            long timer = vertx.setTimer(Limits.transferMillis(bytes), late -> response.reset());
            written.onComplete(done -> vertx.cancelTimer(timer));
        }
        return written.onComplete(done -> memory.release(bytes));
    }

    /** Serves a call that streams its replies. On the request's context. */
    public <Q, R> Future<Void> stream(
            Endpoint.ServerStreaming<Q, R> serving,
            Call call,
            String workspace,
            Q request,
            Function<R, Future<Void>> write) {
        ServerStream<R> stream = new ServerStream<>(vertx.getOrCreateContext(), call, write);
        return streams.during(workspace, () -> stream.run(() -> serving.sender().send(call, request, stream)))
                .recover(failure -> Future.failedFuture(Failures.explain(failure)));
    }

    public CallMeter meterFor(Endpoint<?, ?> endpoint, String protocol) {
        return new CallMeter(endpoint.rpc().method().getName(), protocol);
    }

    /** Times the calls of one RPC by outcome. */
    public final class CallMeter {
        private final String rpc;
        private final String protocol;
        private final Timer succeeded;

        private CallMeter(String rpc, String protocol) {
            this.rpc = rpc;
            this.protocol = protocol;
            this.succeeded = timer("OK");
        }

        public void record(long startNanos, @Nullable CellbusException failure) {
            Timer timer = failure == null ? succeeded : timer(failure.reason().name());
            timer.record(System.nanoTime() - startNanos, TimeUnit.NANOSECONDS);
        }

        private Timer timer(String outcome) {
            return metrics.timer("cellbus.calls", "rpc", rpc, "protocol", protocol, "outcome", outcome);
        }
    }
}
