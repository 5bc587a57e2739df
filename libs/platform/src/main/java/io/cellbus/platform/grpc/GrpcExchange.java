package io.cellbus.platform.grpc;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.FrameReader;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.grpc.Trailers;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.Turns;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.rpc.Call;
import io.cellbus.platform.rpc.Endpoint;
import io.cellbus.platform.rpc.MemoryBudget;
import io.cellbus.platform.rpc.Replies;
import io.cellbus.platform.rpc.Transport;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC call. Every request in it reserves its memory before it is read, is authorized anew, and reaches the
 * handler in order. A failure stops the intake, and ends the call once the requests already taken are answered, so
 * a request that got no answer was not acted on. For the request's context only.
 */
final class GrpcExchange<Q extends Message, R extends Message> implements Replies<R> {
    private static final int NONE = -1;

    private final GrpcRoutes.Method<Q, R> method;
    private final Transport transport;
    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final @Nullable String authorization;
    private final FrameReader frames;
    private final long startNanos = System.nanoTime();
    private final Promise<Void> abandoned = Promise.promise();
    private final Promise<Void> ended = Promise.promise();
    private final Endpoint.Handler<Q, Void> handler;
    private final Turns admissions = new Turns();

    private @Nullable Throwable refusal;
    private int arrivingBytes = NONE;
    private long arrivalTimer = NONE;
    private int taken;
    private int unanswered;
    private boolean intakeOver;
    private @Nullable CellbusException failure;

    GrpcExchange(GrpcRoutes.Method<Q, R> method, HttpServerRequest request) {
        this.method = method;
        this.transport = method.transport();
        this.request = request;
        this.response = request.response();
        this.authorization = request.getHeader(HttpHeaders.AUTHORIZATION);
        this.frames = new FrameReader(method.endpoint().maxRequestBytes(), this::reserve, this::take);
        this.handler = switch (method.endpoint().serving()) {
            case Endpoint.Unary<Q, R> unary ->
                (call, message) ->
                        Futures.here(unary.handler().handle(call, message)).compose(this::sendLast);
            case Endpoint.Streaming<Q, R> streaming -> streaming.open().apply(this);
            case Endpoint.ServerStreaming<Q, R> streaming ->
                (call, message) ->
                        transport.stream(streaming, call, method.gate().workspaceOf(message), message, this::send);
        };
    }

    void start() {
        request.pause();
        response.closeHandler(closed -> cancel());
        request.exceptionHandler(reset -> cancel());
        request.handler(this::read).endHandler(end -> endOfRequests());
        Futures.here(method.gate().identify(authorization))
                .onFailure(this::fail)
                .onComplete(known -> {
                    // The client may have gone while it was being identified.
                    if (!request.isEnded()) {
                        request.resume();
                    }
                });
    }

    private void read(Buffer chunk) {
        if (intakeOver) {
            return;
        }
        try {
            frames.read(chunk);
        } catch (RuntimeException e) {
            fail(e);
        }
        if (arrivingBytes != NONE && arrivalTimer == NONE) {
            arrivalTimer = transport
                    .vertx()
                    .setTimer(Limits.transferMillis(arrivingBytes), late -> fail(MemoryBudget.tooSlow()));
        }
    }

    private void reserve(int bytes) {
        if (taken > 0 && takesOneRequest()) {
            throw Reason.INVALID_ARGUMENT.because("This RPC takes one request.");
        }
        if (intakeOver || !transport.requestMemory(method.endpoint()).tryReserve(bytes)) {
            throw MemoryBudget.exhausted();
        }
        arrivingBytes = bytes;
    }

    private void take(byte[] body) {
        ValueCounter.requireWithinLimit(method.endpoint().rpc().method().getInputType(), body);
        Q message = Frames.decode(method.endpoint().rpc().request(), body);
        stopArrival();
        taken++;
        unanswered++;
        int bytes = body.length;
        admissions.add(() -> admit(message, bytes));
    }

    private Future<?> admit(Q message, int bytes) {
        String workspace = method.gate().workspaceOf(message);
        Supplier<Future<Caller>> authorize = () -> Futures.here(method.gate().admit(authorization, workspace));
        // Once one request is refused, acting on a later one would break their order.
        Future<Caller> admitted = refusal == null ? authorize.get() : Future.failedFuture(refusal);
        admitted.onFailure(cause -> refusal = cause)
                .compose(caller -> handler.handle(new Call(caller, authorize, abandoned.future()), message))
                .onComplete(answer -> answered(bytes, answer.cause()));
        return admitted;
    }

    private void answered(int requestBytes, @Nullable Throwable cause) {
        transport.requestMemory(method.endpoint()).release(requestBytes);
        unanswered--;
        if (cause == null) {
            finishIfDone();
        } else {
            fail(cause);
        }
    }

    private void stopArrival() {
        arrivingBytes = NONE;
        if (arrivalTimer != NONE) {
            transport.vertx().cancelTimer(arrivalTimer);
            arrivalTimer = NONE;
        }
    }

    private void stopIntake() {
        intakeOver = true;
        if (arrivingBytes != NONE) {
            transport.requestMemory(method.endpoint()).release(arrivingBytes);
            stopArrival();
        }
    }

    private void endOfRequests() {
        if (!intakeOver && (frames.inMessage() || (takesOneRequest() && taken == 0))) {
            fail(Reason.INVALID_ARGUMENT.because("The call ended without a whole request."));
        }
        stopIntake();
        finishIfDone();
    }

    private boolean takesOneRequest() {
        return !method.endpoint().rpc().method().isClientStreaming();
    }

    @Override
    public Future<Void> send(R reply) {
        return write(reply, false);
    }

    private Future<Void> sendLast(R reply) {
        return write(reply, true);
    }

    private Future<Void> write(R reply, boolean last) {
        if (ended.future().isComplete()) {
            return Future.failedFuture(Transport.clientGone());
        }
        return transport.send(method.endpoint(), response, reply.getSerializedSize(), () -> {
            Buffer frame = Frames.encode(reply);
            if (last) {
                Trailers.writeSuccess(response.trailers());
                markEnded(null);
            }
            return (last ? response.end(frame) : response.write(frame))
                    .recover(closed -> Future.failedFuture(Transport.clientGone()));
        });
    }

    @Override
    public void fail(Throwable cause) {
        if (failure == null) {
            failure = Failures.explain(cause);
        }
        stopIntake();
        if (unanswered == 0) {
            abandoned.tryComplete();
        }
        finishIfDone();
    }

    @Override
    public Future<Void> ended() {
        return ended.future();
    }

    private void finishIfDone() {
        if (!intakeOver || unanswered > 0 || ended.future().isComplete()) {
            return;
        }
        if (failure == null) {
            Trailers.writeSuccess(response.trailers());
        } else {
            Trailers.writeFailure(response.trailers(), failure);
        }
        markEnded(failure);
        response.end();
    }

    private void cancel() {
        stopIntake();
        if (!ended.future().isComplete()) {
            markEnded(Transport.clientGone());
            abandoned.tryComplete();
        }
    }

    private void markEnded(@Nullable CellbusException outcome) {
        method.meter().record(startNanos, outcome);
        ended.complete();
    }
}
