package io.cellbus.pubsub.tiering;

import com.google.protobuf.ByteString;
import io.cellbus.api.grpc.Frames;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.resource.Resource;
import io.vertx.sqlclient.Row;

/** Workers read topics together with their own rows, since a lookup for each of thousands would be slow. */
final class Topics {
    /** Of the resource table, as {@code r}. */
    static final String COLUMNS = "r.id, r.workspace, r.name, r.parent, r.version, r.spec, r.state, r.created";

    private Topics() {}

    /** From a row that has {@link #COLUMNS}. */
    static Resource<Topic> of(Row row) {
        return new Resource<>(
                row.getLong("id"),
                row.getString("workspace"),
                row.getString("name"),
                row.getLong("parent"),
                row.getLong("version"),
                Frames.decode(Topic.getDefaultInstance(), row.getBuffer("spec").getBytes()),
                ByteString.copyFrom(row.getBuffer("state").getBytes()),
                row.getOffsetDateTime("created").toInstant());
    }
}
