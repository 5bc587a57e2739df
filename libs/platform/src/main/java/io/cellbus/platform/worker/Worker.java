package io.cellbus.platform.worker;

import java.io.IOException;

/** Background work that one replica of a service does at a time. */
public interface Worker {
    /**
     * Does some of the work, and returns whether more is ready. It may block. A step can be cut off anywhere, so what
     * it commits must stand alone, and must be fenced with the session's id.
     */
    boolean step() throws IOException;
}
