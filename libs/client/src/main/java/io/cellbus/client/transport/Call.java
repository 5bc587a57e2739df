package io.cellbus.client.transport;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.FrameReader;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.grpc.Rpc;
import io.cellbus.api.grpc.Trailers;
import io.cellbus.api.v1.Stored;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One gRPC call or stream. Only for its connection's context. The sender bounds what it sends. */
public final class Call<Q extends Message, R extends Message> {
    private static final int REPLY_BYTES = 2 * Limits.REQUEST_BYTES;
    private static final int HTTP_OK = 200;
    private static final long HTTP2_CANCEL = 8;

    private final Rpc<Q, R> rpc;
    private final Endpoint endpoint;
    private final Consumer<R> onReply;
    private final Consumer<CellbusException> onEnd;
    private final Consumer<Call<?, ?>> forget;
    private final List<Buffer> unsent = new ArrayList<>();
    private @Nullable HttpClientRequest request;
    private @Nullable HttpClientResponse response;
    private @Nullable R onlyReply;
    private String token = "";
    private boolean sentLast;
    private boolean ended;
    private boolean endedWell;

    Call(
            Rpc<Q, R> rpc,
            Endpoint endpoint,
            Consumer<R> onReply,
            Consumer<CellbusException> onEnd,
            Consumer<Call<?, ?>> forget) {
        this.rpc = rpc;
        this.endpoint = endpoint;
        this.onReply = onReply;
        this.onEnd = onEnd;
        this.forget = forget;
    }

    /** Does nothing once the call has ended or been finished. */
    public void send(Q message) {
        if (ended || sentLast) {
            return;
        }
        sentLast = !rpc.method().isClientStreaming();
        Buffer frame = Frames.encode(message);
        if (request == null) {
            unsent.add(frame);
        } else {
            write(request, frame);
        }
    }

    /** Whether anything may have reached the server. */
    public boolean left() {
        return request != null;
    }

    /** Tells the server that nothing more will be sent. Its replies still arrive. */
    public void finish() {
        if (request == null) {
            cancel();
        } else if (!ended && !sentLast) {
            sentLast = true;
            request.end();
        }
    }

    /** Holds the server back, or lets it go on. Replies that are already on their way may still arrive. */
    public void holdReplies(boolean held) {
        if (response == null || ended) {
            return;
        }
        if (held) {
            response.pause();
        } else {
            response.resume();
        }
    }

    /** Whether the server ended it without an error. */
    public boolean endedWell() {
        return endedWell;
    }

    /** Ends the call from this side, with CLOSED. */
    public void cancel() {
        abort(Reason.CLOSED.because("The call was cancelled."));
    }

    String takeToken() {
        token = endpoint.token().get();
        return token;
    }

    void attach(HttpClientRequest opened) {
        opened.exceptionHandler(this::broken);
        if (ended) {
            opened.reset(HTTP2_CANCEL);
            return;
        }
        request = opened;
        opened.setChunked(true).response().onComplete(this::read, this::broken);
        unsent.forEach(frame -> write(opened, frame));
        unsent.clear();
    }

    private void write(HttpClientRequest to, Buffer frame) {
        if (sentLast) {
            to.end(frame);
        } else {
            to.write(frame);
        }
    }

    private void read(HttpClientResponse response) {
        this.response = response;
        response.exceptionHandler(this::broken);
        if (response.statusCode() != HTTP_OK) {
            abort(Reason.UNAVAILABLE.because(
                    endpoint.url() + " answered a gRPC call with HTTP status " + response.statusCode() + "."));
            return;
        }
        FrameReader frames = new FrameReader(REPLY_BYTES, size -> {}, this::received);
        response.handler(chunk -> {
            try {
                if (!ended) {
                    frames.read(chunk);
                }
            } catch (CellbusException e) {
                abort(e);
            }
        });
        // A call that fails before its first reply has its status among the headers.
        response.endHandler(end ->
                finished(response.headers().contains(Trailers.STATUS) ? response.headers() : response.trailers()));
    }

    private void received(byte[] body) {
        R reply = Frames.decode(rpc.reply(), body);
        if (!rpc.method().isServerStreaming()) {
            onlyReply = reply;
        } else if (!ended) {
            onReply.accept(reply);
        }
    }

    private void finished(MultiMap trailers) {
        if (!end()) {
            return;
        }
        if (!sentLast && request != null) {
            request.end();
        }
        CellbusException failure = Trailers.read(trailers);
        endedWell = failure == null;
        if (failure != null) {
            onEnd.accept(renewable(failure));
        } else if (onlyReply != null) {
            onReply.accept(onlyReply);
        } else {
            onEnd.accept(Reason.UNAVAILABLE
                    .because(endpoint.url() + " ended the call.")
                    .withStored(Stored.UNKNOWN));
        }
    }

    /** A stream outlives the token that opened it. If there is a newer one, another try will succeed. */
    private CellbusException renewable(CellbusException failure) {
        try {
            if (failure.reason() == Reason.UNAUTHENTICATED
                    && !token.equals(endpoint.token().get())) {
                return Reason.UNAVAILABLE
                        .because("The token was replaced during the call.", failure)
                        .withStored(failure.stored());
            }
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
        return failure;
    }

    private void broken(Throwable cause) {
        abort(Reason.UNAVAILABLE.because(
                "The connection to " + endpoint.url() + " broke: " + cause.getMessage(), cause));
    }

    void abort(CellbusException failure) {
        if (!end()) {
            return;
        }
        if (request != null) {
            request.reset(HTTP2_CANCEL);
        }
        onEnd.accept(failure.withStored(left() ? Stored.UNKNOWN : Stored.NO));
    }

    private boolean end() {
        if (ended) {
            return false;
        }
        ended = true;
        unsent.clear();
        forget.accept(this);
        return true;
    }
}
