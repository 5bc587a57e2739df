package io.cellbus.pubsub.delivery;

import io.cellbus.pubsub.log.LogBatch;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A cursor's {@link Interest}, and what it last made of the messages at hand. It does no I/O, and judges nothing. */
final class Screen {
    private static final int MIN_REACH = 256;
    private static final int REACH_GROWTH = 4;

    private final Progress progress;
    private @Nullable Interest interest;
    private @Nullable Matches matches;

    Screen(Progress progress) {
        this.progress = progress;
    }

    @Nullable
    Interest interest() {
        return interest;
    }

    /** Returns whether it differs from the one that the progress was made with. */
    boolean use(@Nullable Interest latest, long metBelow) {
        interest = latest;
        long fingerprint = latest == null ? 0 : latest.fingerprint;
        if (fingerprint == progress.skips.fingerprint()) {
            return false;
        }
        matches = null;
        progress.skips.change(fingerprint, progress.floor(), metBelow);
        return true;
    }

    /** As {@link Matches#runAt}. */
    Fate.@Nullable Run runAt(long offset, long limit) {
        return matches == null ? null : matches.runAt(offset, limit);
    }

    /** What to judge for the sake of an offset. Reading on pays only where the cursor has not been. */
    Excerpt excerptFrom(LogBatch batch, long offset, LongFunction<@Nullable LogBatch> atHand) {
        long countedBelow = progress.skips.countedBelow();
        long limit = offset < countedBelow ? Math.min(countedBelow, batch.endOffset()) : Long.MAX_VALUE;
        // A slow filter gets through few messages in a slice, and the rest would be gathered for nothing.
        long reach = Math.max(MIN_REACH, matches == null ? 0 : REACH_GROWTH * (matches.end() - matches.start()));
        return Excerpt.of(batch, offset, Math.min(limit, offset + reach), progress, atHand);
    }

    void learn(Matches found) {
        if (found.fingerprint() == progress.skips.fingerprint()) {
            matches = found;
            progress.skips.count(found);
        }
    }
}
