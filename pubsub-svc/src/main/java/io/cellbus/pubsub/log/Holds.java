package io.cellbus.pubsub.log;

import io.cellbus.api.v1.Hold;
import io.cellbus.api.v1.Topic;
import io.cellbus.platform.resource.Resource;
import io.vertx.core.Future;
import java.util.List;

/** What needs a topic's messages. */
public interface Holds {
    /**
     * The holds as the database has them, on any replica, without their times. One that is not the lowest in its
     * partition may be left out. For the session's context only.
     */
    Future<List<Hold>> of(Resource<Topic> topic);

    /** Starts to release what is held but will never be wanted, for the sake of a later look. */
    void loosen(Resource<Topic> topic);
}
