package io.cellbus.streaming.catalog;

import io.cellbus.api.stored.StoredQuery;
import io.cellbus.api.stored.StoredStream;
import io.cellbus.platform.resource.Kind;

/** The kinds of resource that this service keeps. */
public final class Kinds {
    public static final Kind<StoredStream> STREAM = new Kind<>("stream", StoredStream.getDefaultInstance());
    public static final Kind<StoredQuery> QUERY = new Kind<>("query", StoredQuery.getDefaultInstance());

    private Kinds() {}
}
