package io.cellbus.engine.core;

import org.jspecify.annotations.Nullable;

/** Makes an {@link Emitter} when it is first needed, as many queries give no rows for a long time. For one thread. */
public final class LazyEmitter {
    private final int width;
    private final Wiring wiring;
    private @Nullable Emitter emitter;

    public LazyEmitter(int width, Wiring wiring) {
        this.width = width;
        this.wiring = wiring;
    }

    public Emitter get() {
        if (emitter == null) {
            emitter = new Emitter(width, wiring);
        }
        return emitter;
    }

    public void flush() {
        if (emitter != null) {
            emitter.flush();
        }
    }
}
