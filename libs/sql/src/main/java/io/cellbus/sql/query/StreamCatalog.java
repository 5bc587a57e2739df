package io.cellbus.sql.query;

import io.cellbus.api.stored.StreamSource;
import org.jspecify.annotations.Nullable;

/** The streams that a query may read. */
@FunctionalInterface
public interface StreamCatalog {
    /** The definition of the stream with this name, in any case. */
    @Nullable
    StreamSource find(String name);
}
