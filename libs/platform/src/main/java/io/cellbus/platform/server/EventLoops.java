package io.cellbus.platform.server;

import io.quarkus.vertx.VertxOptionsCustomizer;
import io.vertx.core.VertxOptions;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.ConfigProvider;

/** One event loop for every two cores: each hand-over between loops wakes a thread, and storage needs cores too. */
@Singleton
final class EventLoops implements VertxOptionsCustomizer {
    @Override
    public void accept(VertxOptions options) {
        options.setEventLoopPoolSize(ConfigProvider.getConfig()
                .getOptionalValue("quarkus.vertx.event-loops-pool-size", Integer.class)
                .orElse(Math.max(1, Runtime.getRuntime().availableProcessors() / 2)));
    }
}
