package io.cellbus.pubsub.delivery;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.Subscribed;
import io.cellbus.pubsub.dead.Copy;
import io.cellbus.pubsub.dead.DeadLetter;
import io.cellbus.pubsub.log.LogBatch;
import io.cellbus.pubsub.log.Logs;
import io.cellbus.pubsub.log.Publication;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Copies messages that are out of attempts to the dead-letter topic, notes where, and only then settles them. A copy
 * names its source, so one that is repeated after a crash is deduplicated. For the session's context only.
 */
final class Burial {
    private static final int MESSAGES_AT_ONCE = 5000;

    private record Dying(long offset, Failure failure) {}

    private final Dispatchers.Shared shared;
    private final Subscribed subscribed;
    private final Cursor cursor;
    private final LogBatch batch;
    private final List<Dying> dying = new ArrayList<>();
    private final Map<Long, Integer> redrives = new HashMap<>();

    private Burial(Dispatchers.Shared shared, Subscribed subscribed, Cursor cursor, LogBatch batch) {
        this.shared = shared;
        this.subscribed = subscribed;
        this.cursor = cursor;
        this.batch = batch;
    }

    /** Moves some of the cursor's dying messages, from the given one on, and returns how many. */
    static Future<Integer> from(long offset, Cursor cursor, Subscribed subscribed, Dispatchers.Shared shared) {
        return new CursorLog(shared, subscribed)
                .batchAt(cursor, offset, 0, offset)
                .compose(batch -> new Burial(shared, subscribed, cursor, batch).moveFrom(offset));
    }

    private Future<Integer> moveFrom(long start) {
        long end = Math.min(batch.endOffset(), batch.nextMessage(start) + MESSAGES_AT_ONCE);
        List<Span> spans = cursor.keepPresent(batch, start, end, Span.State.DYING);
        spans.forEach(span ->
                LongStream.range(span.start, span.end).forEach(offset -> dying.add(new Dying(offset, span.failure))));
        if (dying.isEmpty()) {
            return Future.succeededFuture(0);
        }
        long subscription = subscribed.subscription().id();
        return shared.letters()
                .within(subscription, cursor.partition, dying.getFirst().offset(), end, MESSAGES_AT_ONCE)
                .compose(earlier -> {
                    earlier.forEach(letter -> redrives.put(letter.offset(), letter.redrives()));
                    return copyToTarget();
                })
                .compose(letters -> shared.letters().save(subscription, letters))
                .map(saved -> {
                    spans.forEach(span -> cursor.buried(span.start, span.end));
                    return dying.size();
                });
    }

    private Future<List<DeadLetter>> copyToTarget() {
        String workspace = subscribed.topic().workspace();
        String target = subscribed.spec().getDeadLetterTopic();
        return shared.catalog()
                .withTopic(workspace, target, this::copyTo)
                .recover(failure -> CellbusException.is(failure, Reason.NOT_FOUND)
                        ? shared.catalog().ensureTopic(workspace, target).compose(this::copyTo)
                        : Future.failedFuture(failure));
    }

    private Future<List<DeadLetter>> copyTo(Resource<Topic> target) {
        Publication copies = new Publication(target, 0, Limits.DEAD_LETTER_HEADERS_BYTES);
        for (Dying each : dying) {
            copies.add(Copy.of(
                            batch.messageAt(each.offset()).orElseThrow(),
                            subscribed,
                            cursor.partition,
                            each.offset(),
                            each.failure().attempts(),
                            each.failure().error())
                    .withSource(sourceOf(each.offset())));
        }
        return copies.seal().appendTo(shared.logs()).map(stored -> {
            List<DeadLetter> letters = new ArrayList<>();
            stored.report((partition, offset, duplicate) -> {
                Dying each = dying.get(letters.size());
                letters.add(new DeadLetter(
                        cursor.partition,
                        each.offset(),
                        cursor.progress.generation(),
                        batch.epoch(),
                        batch.timeMillis(),
                        each.failure().attempts(),
                        Logs.key(target, partition),
                        offset,
                        0,
                        0));
            });
            return letters;
        });
    }

    /** A message that dies again after a redrive is no repeat. */
    private ByteString sourceOf(long offset) {
        return ByteString.copyFrom(ByteBuffer.allocate(3 * Long.BYTES + Integer.BYTES)
                .putLong(cursor.progress.generation())
                .putLong(batch.epoch())
                .putLong(offset)
                .putInt(redrives.getOrDefault(offset, 0))
                .flip());
    }
}
