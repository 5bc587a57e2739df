package io.cellbus.platform.service;

import io.cellbus.platform.auth.ServiceTokens;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.impl.VertxInternal;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.Config;

/** The services that others call. Each one's own settings give its URL, so those in one process find each other. */
@Singleton
public final class Neighbours {
    private final Neighbour pubsub;
    private final Neighbour routing;

    Neighbours(Vertx vertx, Config config, ServiceTokens tokens) {
        Context context = ((VertxInternal) vertx).createEventLoopContext();
        this.pubsub = new Neighbour("pubsub", config, tokens::own, context).required();
        this.routing = new Neighbour("routing", config, tokens::own, context);
    }

    public Neighbour pubsub() {
        return pubsub;
    }

    public Neighbour routing() {
        return routing;
    }
}
