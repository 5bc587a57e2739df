package io.cellbus.engine.window;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Windowing;
import io.cellbus.expr.value.Times;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.Arrays;

/**
 * Where the windows of a TUMBLE or a HOP lie. A window is named by its start. With a slide of more than an hour they
 * follow the zone's clock; with a shorter one they keep their length when the clock is moved. For one thread.
 */
public final class WindowGrid {
    private static final long MAX_WINDOWS_PER_ROW = 100_000;
    private static final int RECENT_SLICES = 16;

    private final long size;
    private final long slide;
    private final Ticks ticks;
    private final TimeSlice[] recent = new TimeSlice[RECENT_SLICES];
    private TimeSlice latest = new TimeSlice(0, 0, 0, 0);

    public WindowGrid(Windowing windowing) {
        this.size = Windows.checkedLength(windowing.getSize());
        this.slide = windowing.getKind() == Windowing.Kind.HOP ? Windows.checkedLength(windowing.getSlide()) : size;
        if (windowsPerRow() > MAX_WINDOWS_PER_ROW) {
            throw new CellbusException(
                    Reason.INVALID_ARGUMENT,
                    "A HOP's size may be at most " + MAX_WINDOWS_PER_ROW + " times its slide.");
        }
        long offset = Math.floorMod(windowing.getOffset(), slide);
        ZoneRules rules = (windowing.getZone().isEmpty() ? ZoneOffset.UTC : ZoneId.of(windowing.getZone())).getRules();
        this.ticks = slide > Times.HOUR ? new ClockTicks(slide, offset, rules) : new ElapsedTicks(slide, offset, rules);
        Arrays.fill(recent, latest);
    }

    /** At most, while no clock is moved. */
    public long windowsPerRow() {
        return Math.ceilDiv(size, slide);
    }

    public long endOf(long window) {
        return ticks.end(window, size);
    }

    /** The first window that starts after a time. */
    public long after(long time) {
        return ticks.after(time);
    }

    /** The last window that starts at or before a time. */
    public long lastStartedBy(long time) {
        return ticks.atOrBefore(time);
    }

    public TimeSlice sliceAt(long time) {
        if (!latest.holds(time)) {
            int index = (int) Math.floorDiv(time, slide) & (RECENT_SLICES - 1);
            if (!recent[index].holds(time)) {
                recent[index] = cut(time);
            }
            latest = recent[index];
        }
        return latest;
    }

    private TimeSlice cut(long time) {
        long ended = lastStartedBy(time - size);
        while (endOf(ended) > time) {
            ended = lastStartedBy(ended - 1);
        }
        long first = after(ended);
        while (endOf(first) <= time) {
            ended = first;
            first = after(first);
        }
        long firstEnd = endOf(first);
        return new TimeSlice(
                Math.max(lastStartedBy(time), endOf(ended)), Math.min(after(time), firstEnd), first, firstEnd);
    }
}
