package io.cellbus.platform.rpc;

import com.google.protobuf.Message;
import io.cellbus.api.Limits;
import io.cellbus.api.grpc.Rpc;
import io.vertx.core.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An RPC and what serves it. Handlers run on an event loop and must not block.
 *
 * @param rest replaces the generic JSON mapping, for a call that carries messages
 * @param anonymous served without a token; only for the standard health and reflection services
 */
public record Endpoint<Q extends Message, R extends Message>(
        Rpc<Q, R> rpc,
        Serving<Q, R> serving,
        int maxRequestBytes,
        @Nullable Rest<Q> rest,
        boolean anonymous) {

    public sealed interface Serving<Q, R> {}

    public record Unary<Q, R>(Handler<Q, R> handler) implements Serving<Q, R> {}

    /** Opening gives the handler of the stream's requests. A request's memory is held until its future completes. */
    public record Streaming<Q, R>(Function<Replies<R>, Handler<Q, Void>> open) implements Serving<Q, R> {}

    /** One request and many replies. */
    public record ServerStreaming<Q, R>(Sender<Q, R> sender) implements Serving<Q, R> {}

    public interface Sender<Q, R> {
        /** The stream ends as the future does. The sender stops its work once the stream has ended. */
        Future<Void> send(Call call, Q request, ServerStream<R> stream);
    }

    public interface Handler<Q, R> {
        Future<R> handle(Call call, Q request);
    }

    public interface Rest<Q> extends Handler<RestRequest<Q>, JsonReply> {}

    public static <Q extends Message, R extends Message> Endpoint<Q, R> unary(Rpc<Q, R> rpc, Handler<Q, R> handler) {
        return new Endpoint<>(rpc, new Unary<>(handler), Limits.SMALL_REQUEST_BYTES, null, false);
    }

    public static <Q extends Message, R extends Message> Endpoint<Q, R> streaming(
            Rpc<Q, R> rpc, Function<Replies<R>, Handler<Q, Void>> open) {
        return new Endpoint<>(rpc, new Streaming<>(open), Limits.SMALL_REQUEST_BYTES, null, false);
    }

    public static <Q extends Message, R extends Message> Endpoint<Q, R> serverStreaming(
            Rpc<Q, R> rpc, Sender<Q, R> sender) {
        return new Endpoint<>(rpc, new ServerStreaming<>(sender), Limits.SMALL_REQUEST_BYTES, null, false);
    }

    public Endpoint<Q, R> upTo(int requestBytes) {
        return new Endpoint<>(rpc, serving, requestBytes, rest, anonymous);
    }

    public Endpoint<Q, R> overRest(Rest<Q> handler) {
        return new Endpoint<>(rpc, serving, maxRequestBytes, handler, anonymous);
    }

    public Endpoint<Q, R> withoutToken() {
        return new Endpoint<>(rpc, serving, maxRequestBytes, rest, true);
    }
}
