package io.cellbus.engine.core;

/** The messages that a batch's rows were made of, by their causes. */
public interface Arrival {
    /** The watermark that the message met. No operator that its rows reach has been given a greater one. */
    long horizon(long cause);

    /** It is set aside and counted once, however often this is called. */
    void rejectAsLate(long cause);
}
