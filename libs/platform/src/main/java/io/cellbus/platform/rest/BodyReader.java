package io.cellbus.platform.rest;

import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.platform.rpc.MemoryBudget;
import io.cellbus.platform.rpc.Transport;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.util.Arrays;

/** Reads one paused request's body into memory that it has first reserved. For the request's context only. */
final class BodyReader {
    private static final long RETRY_MILLIS = 20;
    private static final int MAX_RETRIES = 1000;
    private static final int NONE = -1;

    private final Vertx vertx;
    private final MemoryBudget memory;
    private final HttpServerRequest request;
    private final int maxBytes;
    private final Promise<byte[]> body = Promise.promise();
    private byte[] array = new byte[0];
    private int length;
    private long reservedBytes = NONE;

    BodyReader(Vertx vertx, MemoryBudget memory, HttpServerRequest request, int maxBytes) {
        this.vertx = vertx;
        this.memory = memory;
        this.request = request;
        this.maxBytes = maxBytes;
    }

    Future<byte[]> read() {
        String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw Reason.UNSUPPORTED_ENCODING.because("Send the body without a Content-Encoding.");
        }
        String declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        long expected = declared == null ? 0 : Long.parseLong(declared);
        Limits.requireBytes("The body", expected, maxBytes);
        startWhenThereIsRoom((int) expected, MAX_RETRIES);
        return body.future();
    }

    void abort() {
        body.tryFail(Transport.clientGone());
    }

    /** Gives the memory back, once the body is no longer used. */
    void release() {
        if (reservedBytes != NONE) {
            memory.release(reservedBytes);
            reservedBytes = NONE;
        }
    }

    private void startWhenThereIsRoom(int expected, int retriesLeft) {
        if (body.future().isComplete()) {
            return;
        }
        if (resize(expected)) {
            long timer = vertx.setTimer(
                    Limits.transferMillis(expected == 0 ? maxBytes : expected),
                    late -> body.tryFail(MemoryBudget.tooSlow()));
            body.future().onComplete(done -> vertx.cancelTimer(timer));
            request.handler(this::append)
                    .endHandler(end -> body.tryComplete(length == array.length ? array : Arrays.copyOf(array, length)))
                    .resume();
        } else if (retriesLeft == 0 || request.version() == HttpVersion.HTTP_2) {
            // A paused HTTP/2 stream would hold up the others on its connection, perhaps those that have the memory.
            body.tryFail(MemoryBudget.exhausted());
        } else {
            vertx.setTimer(RETRY_MILLIS, again -> startWhenThereIsRoom(expected, retriesLeft - 1));
        }
    }

    private void append(Buffer chunk) {
        if (body.future().isComplete()) {
            return;
        }
        int needed = length + chunk.length();
        if (needed > maxBytes) {
            body.fail(Reason.TOO_LARGE.because("The body is over the limit of " + maxBytes + " bytes."));
        } else if (needed > array.length && !resize(Math.min(maxBytes, Math.max(needed, 2 * array.length)))) {
            body.fail(MemoryBudget.exhausted());
        } else {
            chunk.getBytes(array, length);
            length = needed;
        }
    }

    private boolean resize(int capacity) {
        release();
        reservedBytes = memory.tryReserve(capacity) ? capacity : NONE;
        if (reservedBytes != NONE) {
            array = Arrays.copyOf(array, capacity);
        }
        return reservedBytes != NONE;
    }
}
