package io.cellbus.engine.window;

import io.cellbus.expr.value.Times;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** Ticks when a zone's clock first reaches or passes each multiple of a step, so that a day has 23 to 25 hours. */
record ClockTicks(long step, long offset, ZoneRules rules) implements Ticks {
    @Override
    public long atOrBefore(long time) {
        return firstReaching(lastReadingBy(time));
    }

    @Override
    public long after(long time) {
        return firstReaching(lastReadingBy(time) + step);
    }

    @Override
    public long end(long tick, long size) {
        return firstReaching(lastReadingBy(tick) + size);
    }

    private long lastReadingBy(long time) {
        ZoneOffset zone = rules.getOffset(Instant.ofEpochSecond(Math.floorDiv(time, Times.SECOND)));
        long reading = Times.floor(time + zone.getTotalSeconds() * Times.SECOND - offset, step) + offset;
        // A clock that was set back has already shown later readings.
        while (firstReaching(reading + step) <= time) {
            reading += step;
        }
        return reading;
    }

    private long firstReaching(long reading) {
        LocalDateTime local = LocalDateTime.ofEpochSecond(Math.floorDiv(reading, Times.SECOND), 0, ZoneOffset.UTC);
        ZoneOffsetTransition change = rules.getTransition(local);
        return change != null && change.isGap()
                ? change.toEpochSecond() * Times.SECOND
                : reading - rules.getOffset(local).getTotalSeconds() * Times.SECOND;
    }
}
