package io.cellbus.pubsub.delivery;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.log.Publication;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Copies messages that are out of attempts to the dead-letter topic, and only then settles them. A copy names its
 * source, so one that is repeated after a crash is deduplicated. For the session's context only.
 */
record DeadLetters(Catalog catalog, Logs logs) {
    private static final int MESSAGES_AT_ONCE = 5000;

    /** Room for the headers added here, on a message that is already at the limit. */
    private static final int HEADERS_LIMIT = Limits.HEADERS_BYTES + 16 * Limits.KIB;

    /** Moves some of the cursor's dying messages, from the given one on, and returns how many. */
    Future<Integer> moveFrom(long offset, Cursor cursor, Subscribed subscribed) {
        String workspace = subscribed.topic().workspace();
        String target = subscribed.spec().getDeadLetterTopic();
        return logs.stored()
                .readAt(Logs.key(subscribed.topic(), cursor.partition), offset, 0, offset)
                .compose(batch -> {
                    long end = Math.min(batch.endOffset(), batch.nextMessage(offset) + MESSAGES_AT_ONCE);
                    cursor.passGoneWithin(batch, offset, end, Span.State.DYING);
                    List<Span> dying = cursor.dyingWithin(offset, end);
                    return catalog.withTopic(
                                    workspace,
                                    target,
                                    topic -> copies(dying, batch, cursor, subscribed, topic)
                                            .appendTo(logs))
                            .recover(failure -> CellbusException.is(failure, Reason.NOT_FOUND)
                                    ? catalog.ensureTopic(workspace, target)
                                            .compose(topic -> copies(dying, batch, cursor, subscribed, topic)
                                                    .appendTo(logs))
                                    : Future.failedFuture(failure))
                            .map(stored -> {
                                dying.forEach(span -> cursor.buried(span.start, span.end));
                                return stored.size();
                            });
                });
    }

    private static Publication copies(
            List<Span> dying, LogBatch batch, Cursor cursor, Subscribed subscribed, Resource<Topic> target) {
        Publication copies = new Publication(target, 0, HEADERS_LIMIT);
        for (Span span : dying) {
            RecordReader record = batch.reader(span.start, span.end);
            for (long offset = span.start; record.next(); offset++) {
                copies.add(copy(record.toMessage(), offset, span.failure, cursor, subscribed)
                        .withSource(source(cursor, batch.epoch(), offset)));
            }
        }
        return copies.seal();
    }

    private static Message copy(Message original, long offset, Failure failure, Cursor cursor, Subscribed subscribed) {
        Map<String, String> headers = new LinkedHashMap<>();
        headers.put("cellbus-dead-topic", subscribed.topic().name());
        headers.put("cellbus-dead-subscription", subscribed.subscription().name());
        headers.put("cellbus-dead-partition", Integer.toString(cursor.partition));
        headers.put("cellbus-dead-offset", Long.toString(offset));
        headers.put("cellbus-dead-attempts", Integer.toString(failure.attempts()));
        headers.put("cellbus-dead-error", failure.error());
        return original.withHeaders(headers);
    }

    private static ByteString source(Cursor cursor, long epoch, long offset) {
        return ByteString.copyFrom(ByteBuffer.allocate(3 * Long.BYTES)
                .putLong(cursor.progress.generation())
                .putLong(epoch)
                .putLong(offset)
                .flip());
    }
}
