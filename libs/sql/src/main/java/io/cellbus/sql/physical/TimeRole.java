package io.cellbus.sql.physical;

import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Windowing;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.IntSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * What a watermark promises about a column.
 *
 * @param clock the column that the watermark governs: the event time as a TIMESTAMP, or the window's end
 * @param window how the windows are cut, without its columns
 */
record TimeRole(TimeRole.Kind kind, int clock, Windowing window) {
    enum Kind {
        /** It may be declared as a number or as text, and is then not its own clock. */
        EVENT_TIME,
        WINDOW_START,
        WINDOW_END
    }

    static TimeRole eventTime(int clock) {
        return new TimeRole(Kind.EVENT_TIME, clock, Windowing.getDefaultInstance());
    }

    /** The roles of window_start, in that column, and of window_end after it. */
    static Map<Integer, TimeRole> ofWindow(int start, Windowing windowing) {
        Windowing window = windowing.toBuilder().clearTime().clearSessionKeys().build();
        return Map.of(
                start,
                new TimeRole(Kind.WINDOW_START, start + 1, window),
                start + 1,
                new TimeRole(Kind.WINDOW_END, start + 1, window));
    }

    TimeRole withClock(int column) {
        return new TimeRole(kind, column, window);
    }

    boolean isWindow() {
        return kind != Kind.EVENT_TIME;
    }

    /** Whether it tells the clock's value. Sessions that start together may end at any time. */
    boolean tellsClock() {
        return kind != Kind.WINDOW_START || window.getKind() != Windowing.Kind.SESSION;
    }

    /**
     * The clock as an event time. A window's is its last microsecond, which the watermark passes just as the window
     * closes.
     */
    Term instant() {
        Term column = Terms.input(clock, Term.Type.TIMESTAMP);
        return isWindow() ? Terms.call(Term.Function.SUBTRACT, column, Terms.literal(Term.Type.INTERVAL, "1")) : column;
    }

    /** How far it lies before its clock, give or take the {@link #slack}. */
    long lead() {
        return kind == Kind.WINDOW_START ? window.getSize() : 0;
    }

    /** A window is longer or shorter than its size when the zone's clocks change. */
    long slack() {
        if (kind != Kind.WINDOW_START || window.getZone().isEmpty()) {
            return 0;
        }
        IntSummaryStatistics offsets = ZoneId.of(window.getZone()).getRules().getTransitions().stream()
                .filter(change -> change.toEpochSecond() >= 0)
                .flatMap(change -> Stream.of(change.getOffsetBefore(), change.getOffsetAfter()))
                .mapToInt(ZoneOffset::getTotalSeconds)
                .summaryStatistics();
        return offsets.getCount() == 0 ? 0 : TimeUnit.SECONDS.toMicros(offsets.getMax() - offsets.getMin());
    }
}
