package io.cellbus.bench;

import io.cellbus.api.v1.TierBytes;
import io.cellbus.bench.driver.CellbusDriver;
import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Endpoint;
import io.cellbus.bench.driver.KafkaDriver;
import io.cellbus.bench.driver.NatsDriver;
import io.cellbus.bench.driver.RabbitDriver;
import io.cellbus.bench.driver.RestDriver;
import io.cellbus.bench.driver.TierDriver;
import io.cellbus.bench.server.Server;
import java.util.Locale;

/** One party to a comparison: a server, and a way to use it. */
enum Side {
    CELLBUS(Server.CELLBUS),
    CELLBUS_REST(Server.CELLBUS),
    CELLBUS_MINIO(Server.CELLBUS_MINIO),
    CELLBUS_512M(Server.CELLBUS_512M),
    CELLBUS_HOT(Server.CELLBUS_HOT),
    CELLBUS_WARM(Server.CELLBUS_WARM),
    KAFKA_FSYNC(Server.KAFKA),
    KAFKA(Server.KAFKA),
    NATS(Server.NATS),
    RABBITMQ(Server.RABBITMQ),
    RABBITMQ_CLASSIC(Server.RABBITMQ);

    private final Server server;

    Side(Server server) {
        this.server = server;
    }

    Server server() {
        return server;
    }

    Driver connect(Endpoint endpoint) throws Exception {
        return switch (this) {
            case CELLBUS, CELLBUS_MINIO, CELLBUS_512M -> new CellbusDriver(endpoint);
            case CELLBUS_REST -> new RestDriver(endpoint);
            case CELLBUS_HOT -> new TierDriver(endpoint, TierBytes::getWarm);
            case CELLBUS_WARM -> new TierDriver(endpoint, TierBytes::getHot);
            case KAFKA_FSYNC -> new KafkaDriver(endpoint, true);
            case KAFKA -> new KafkaDriver(endpoint, false);
            case NATS -> new NatsDriver(endpoint);
            case RABBITMQ -> new RabbitDriver(endpoint, "quorum");
            case RABBITMQ_CLASSIC -> new RabbitDriver(endpoint, "classic");
        };
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
