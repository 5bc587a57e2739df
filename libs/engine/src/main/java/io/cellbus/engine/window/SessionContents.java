package io.cellbus.engine.window;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.expr.vector.Column;
import java.io.IOException;

/**
 * What an operator keeps of a session's rows, and what it gives for them.
 *
 * @param <C> what one session holds
 */
public interface SessionContents<C> {
    C create();

    void add(C content, Column[] columns, int row);

    /** The second is then discarded. */
    void merge(C into, C from);

    /** Its session has closed. It is then discarded. */
    void give(C content, byte[] key, long start, long end);

    /** Passes on what has been given. */
    void flush();

    void discard(C content);

    void save(C content, CodedOutputStream out, boolean whole) throws IOException;

    void load(C content, CodedInputStream in) throws IOException;
}
