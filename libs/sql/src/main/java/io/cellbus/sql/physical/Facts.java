package io.cellbus.sql.physical;

import com.google.common.collect.Maps;
import io.cellbus.api.stored.Term;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What is known of some rows.
 *
 * @param keys sets of columns in which no two rows agree, the best first
 */
record Facts(
        List<Term.Type> types,
        Map<Integer, TimeRole> times,
        List<Set<Integer>> keys,
        boolean updating,
        Set<Facts.Origin> origins) {
    /** Joins multiply keys, and one is enough. */
    private static final int MOST_KEYS = 8;

    /** What makes rows come or go. */
    enum Origin {
        STREAM,
        TABLE,
        VALUES
    }

    Facts {
        keys = keys.stream().distinct().limit(MOST_KEYS).toList();
    }

    int width() {
        return types.size();
    }

    Facts plus(List<Term.Type> more) {
        return new Facts(Stream.concat(types.stream(), more.stream()).toList(), times, keys, updating, origins);
    }

    Facts withTimes(Map<Integer, TimeRole> roles) {
        return new Facts(types, roles, keys, updating, origins);
    }

    /** For rows that were held until the watermark reached one clock, by when it may have passed the others. */
    Facts keepingClock(int clock) {
        return withTimes(Map.copyOf(Maps.filterValues(times, role -> role.clock() == clock)));
    }

    Facts withKeys(List<Set<Integer>> unique) {
        return new Facts(types, times, unique, updating, origins);
    }

    /** Rows that may be retracted keep no promise about time. */
    Facts withUpdating(boolean updates) {
        return new Facts(types, updates ? Map.of() : times, keys, updates, origins);
    }

    boolean isUnique(Collection<Integer> columns) {
        return keys.stream().anyMatch(columns::containsAll);
    }

    /** The end of a window that each group of these columns lies in. */
    Optional<Integer> windowEnd(List<Integer> columns) {
        return columns.stream()
                .flatMap(column -> Stream.ofNullable(times.get(column)))
                .filter(role -> role.isWindow() && role.tellsClock())
                .map(TimeRole::clock)
                .findFirst();
    }
}
