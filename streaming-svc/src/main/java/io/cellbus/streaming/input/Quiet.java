package io.cellbus.streaming.input;

/** Since when a partition has got no message, by the clock that gives publish times. */
final class Quiet {
    private long sinceMillis;
    private long seenEnd;
    private boolean idle;

    /** The time is from the reader's own watch, which publish times do not overrule. */
    private boolean watched;

    Quiet(long sinceMillis, long end, boolean watched) {
        this.sinceMillis = sinceMillis;
        this.seenEnd = end;
        this.watched = watched;
    }

    void sawEnd(long end, long nowMillis) {
        if (end > seenEnd) {
            seenEnd = end;
            startOver(nowMillis);
        }
    }

    /** Also after an outage, as publishers may have had messages for it all along. */
    void startOver(long nowMillis) {
        sinceMillis = nowMillis;
        watched = true;
    }

    /** A backfill need not wait for a partition that fell silent long ago. */
    void readHistory(long lastPublishMillis) {
        if (!watched) {
            sinceMillis = lastPublishMillis;
        }
    }

    long sinceMillis() {
        return sinceMillis;
    }

    boolean isIdle() {
        return idle;
    }

    void setIdle(boolean idle) {
        this.idle = idle;
    }
}
