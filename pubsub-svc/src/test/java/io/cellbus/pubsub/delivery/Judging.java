package io.cellbus.pubsub.delivery;

import io.cellbus.api.v1.Subscription;
import io.cellbus.pubsub.log.LogBatch;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Does for a test's cursor what the {@link Judge} does on its threads. */
final class Judging {
    private Judging() {}

    static void asAsked(Sieve sieve, Cursor cursor, NavigableMap<Long, LogBatch> log) {
        Sieve.Unjudged unjudged = sieve.takeUnjudged();
        if (unjudged != null) {
            Excerpt excerpt = cursor.screen.excerptFrom(unjudged.batch(), unjudged.offset(), log::get);
            cursor.screen.learn(Objects.requireNonNull(cursor.screen.interest()).judge(excerpt, Integer.MAX_VALUE, 0));
        }
    }

    static @Nullable Interest subjects(String... patterns) {
        return Interest.of(
                Subscription.newBuilder().addAllSubjects(List.of(patterns)).build());
    }
}
