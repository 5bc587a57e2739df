package io.cellbus.platform.relay;

import com.google.protobuf.ByteString;

/**
 * What a {@link Relay} makes of its input. It is asked again about offsets whose copies are not known to be stored,
 * perhaps after a restart, and must then name the same topics for them. Holds and refusals may differ.
 */
public interface Derivation {
    /** Comes before the first sight of the offsets from {@code head} on, and after they were read. */
    void prepare(long head);

    /**
     * Returns the offset that it got to. If the work grows large it may stop before the input's end, though not before
     * {@code atLeast}.
     *
     * @param fresh this is the first sight of the input, so the one to count
     */
    long derive(Records input, long atLeast, boolean fresh, Copies copies);

    /** What must survive a restart. It is recorded before any copy is sent. */
    ByteString notes();

    /** The notes are durable, and it will not be asked about offsets before the floor again. */
    void release(long floor);
}
