package io.cellbus.streaming.checkpoint;

/** The resource has changed or gone, so the work under way must be dropped. */
public final class Superseded extends RuntimeException {
    public Superseded() {
        super(null, null, false, false);
    }
}
