package io.cellbus.platform.rpc;

import io.vertx.core.Future;

/** The server's side of a stream. For the stream's own context only. */
public interface Replies<R> {
    /** Succeeds once the reply has left, and fails if it never will. A sender waits for this to pace itself. */
    Future<Void> send(R reply);

    /** Ends the stream with an error, once the requests already taken are answered. */
    void fail(Throwable failure);

    /** Succeeds when the stream has ended, for any reason. */
    Future<Void> ended();
}
