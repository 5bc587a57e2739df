package io.cellbus.engine.window;

import io.cellbus.expr.value.Times;
import java.time.Instant;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/**
 * Ticks whenever a zone's clock shows a multiple of a short step, so twice in an hour that is repeated. It also ticks
 * when the clock is moved by a part of a step.
 */
record ElapsedTicks(long step, long offset, ZoneRules rules) implements Ticks {
    @Override
    public long atOrBefore(long time) {
        long tick = onClockOf(time);
        ZoneOffsetTransition change = rules.previousTransition(secondOf(time).plusSeconds(1));
        return change == null || keepsStep(change) ? tick : Math.max(tick, change.toEpochSecond() * Times.SECOND);
    }

    @Override
    public long after(long time) {
        long tick = onClockOf(time) + step;
        ZoneOffsetTransition change = rules.nextTransition(secondOf(time));
        return change == null || keepsStep(change) ? tick : Math.min(tick, change.toEpochSecond() * Times.SECOND);
    }

    @Override
    public long end(long tick, long size) {
        return size == step ? after(tick) : tick + size;
    }

    private long onClockOf(long time) {
        long zone = rules.getOffset(secondOf(time)).getTotalSeconds() * Times.SECOND;
        return time - Math.floorMod(time + zone - offset, step);
    }

    private boolean keepsStep(ZoneOffsetTransition change) {
        return change.getDuration().toSeconds() * Times.SECOND % step == 0;
    }

    private static Instant secondOf(long time) {
        return Instant.ofEpochSecond(Math.floorDiv(time, Times.SECOND));
    }
}
