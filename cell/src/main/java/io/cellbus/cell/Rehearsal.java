package io.cellbus.cell;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.io.ByteArrayInputStream;
import java.util.List;

/**
 * Runs the client commands against a listener of its own, so that the launcher can record the classes that they load
 * in the JVM's ahead-of-time cache. It does not matter whether they succeed.
 */
final class Rehearsal {
    private static final int EMPTY_FRAME_BYTES = 5;

    private Rehearsal() {}

    public static void main(String... arguments) {
        int port = Vertx.vertx()
                .createHttpServer()
                .requestHandler(Rehearsal::replyWithNothing)
                .listen(0, "127.0.0.1")
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();
        for (String command : List.of("get topics", "get topic t -o yaml", "apply -f -", "publish t", "consume s")) {
            System.setIn(new ByteArrayInputStream("kind: Topic\nname: t\npartitions: 1\n".getBytes(UTF_8)));
            String line = command + " --ca= --token t --url http://127.0.0.1:" + port;
            Main.execute(Splitter.on(' ').splitToList(line).toArray(String[]::new));
        }
        System.exit(0);
    }

    private static void replyWithNothing(HttpServerRequest request) {
        request.response()
                .putHeader("content-type", "application/grpc")
                .putTrailer("grpc-status", "0")
                .end(Buffer.buffer(new byte[EMPTY_FRAME_BYTES]));
    }
}
