package io.cellbus.engine.sink;

import io.cellbus.api.batch.Region;

/** Takes what a query gives, on the query's thread. Bytes are valid only during the call. */
public interface Output {
    /** A row of a result that is not updating, as a JSON object. */
    void append(byte[] array, int start, int length);

    /** A row of an updating result, which replaces any with its key. */
    void upsert(Region key, Region json);

    void delete(Region key);

    void reject(Rejection rejection);
}
