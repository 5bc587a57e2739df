package io.cellbus.pubsub.catalog;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.cellbus.api.grpc.Frames;
import io.cellbus.platform.resource.Kind;
import io.cellbus.platform.resource.Resource;
import io.vertx.sqlclient.Row;

/** Reads resources from the rows of a query, where a lookup for each of thousands would be slow. */
public final class ResourceRows {
    /** Of the resource table, as {@code r}. */
    public static final String COLUMNS = "r.id, r.workspace, r.name, r.parent, r.version, r.spec, r.state, r.created";

    private ResourceRows() {}

    /** From a row that has {@link #COLUMNS}. */
    public static <T extends Message> Resource<T> of(Kind<T> kind, Row row) {
        return new Resource<>(
                row.getLong("id"),
                row.getString("workspace"),
                row.getString("name"),
                row.getLong("parent"),
                row.getLong("version"),
                Frames.decode(kind.prototype(), row.getBuffer("spec").getBytes()),
                ByteString.copyFrom(row.getBuffer("state").getBytes()),
                row.getOffsetDateTime("created").toInstant());
    }
}
