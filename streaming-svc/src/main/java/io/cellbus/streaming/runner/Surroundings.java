package io.cellbus.streaming.runner;

import io.cellbus.api.stored.TopicPosition;
import io.cellbus.platform.relay.Outlet;
import io.cellbus.streaming.catalog.SavedQuery;
import io.cellbus.streaming.checkpoint.CheckpointStore;
import io.cellbus.streaming.input.Upstream;
import java.util.List;
import java.util.Optional;

/** All that one saved query reaches outside itself. Any thread may call it. */
interface Surroundings {
    CheckpointStore checkpoints();

    Upstream upstream();

    Outlet outlet();

    /** The query as it is saved now, unless it has been deleted. It blocks. */
    Optional<SavedQuery> load();

    /** The first grant that the query needs and its principal lacks. It blocks. */
    Optional<String> missingGrant(SavedQuery query);

    /** Stops holding the topics that only its earlier versions read. It blocks. */
    void dropOtherHolds(SavedQuery query);

    /** Holds the query's topics; from their oldest messages if {@code rewind}. It blocks. */
    void hold(SavedQuery query, boolean rewind);

    /** Soon lets retention have what lies before the positions. */
    void release(List<TopicPosition> positions);
}
