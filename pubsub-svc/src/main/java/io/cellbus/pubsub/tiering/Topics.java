package io.cellbus.pubsub.tiering;

import io.cellbus.api.v1.Topic;
import io.cellbus.platform.resource.Resource;
import io.cellbus.pubsub.catalog.Catalog;
import io.cellbus.pubsub.catalog.ResourceRows;
import io.vertx.sqlclient.Row;

/** Workers read topics together with their own rows, since a lookup for each of thousands would be slow. */
final class Topics {
    /** Of the resource table, as {@code r}. */
    static final String COLUMNS = ResourceRows.COLUMNS;

    private Topics() {}

    /** From a row that has {@link #COLUMNS}. */
    static Resource<Topic> of(Row row) {
        return ResourceRows.of(Catalog.TOPIC, row);
    }
}
