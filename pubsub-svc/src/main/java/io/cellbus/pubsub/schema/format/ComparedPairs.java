package io.cellbus.pubsub.schema.format;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The named types of two definitions that have met. Their number is bounded, as each of one may meet all of the other. */
final class ComparedPairs {
    private static final int MAX_PAIRS = 100_000;

    private final Set<List<String>> pairs = new HashSet<>();

    /** False if they have met before. */
    boolean add(String writer, String reader) {
        if (pairs.size() > MAX_PAIRS) {
            throw Effort.exhausted();
        }
        return pairs.add(List.of(writer, reader));
    }
}
