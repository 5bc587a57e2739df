package io.cellbus.bench;

import io.cellbus.api.v1.TierBytes;
import io.cellbus.bench.driver.CellbusDriver;
import io.cellbus.bench.driver.Endpoint;
import io.cellbus.bench.driver.KafkaDriver;
import io.cellbus.bench.driver.NatsDriver;
import io.cellbus.bench.driver.Party;
import io.cellbus.bench.driver.RabbitDriver;
import io.cellbus.bench.driver.RestDriver;
import io.cellbus.bench.driver.TierDriver;
import io.cellbus.bench.server.Server;
import io.cellbus.bench.sql.CellRunner;
import io.cellbus.bench.sql.EngineRunner;
import io.cellbus.bench.sql.FlinkRunner;
import java.util.Locale;

/** One party to a comparison: a server, and a way to use it. */
enum Side {
    CELLBUS(Server.CELLBUS),
    CELLBUS_REST(Server.CELLBUS),
    CELLBUS_MINIO(Server.CELLBUS_MINIO),
    CELLBUS_512M(Server.CELLBUS_512M),
    CELLBUS_HOT(Server.CELLBUS_HOT),
    CELLBUS_WARM(Server.CELLBUS_WARM),
    CELLBUS_ENGINE(Server.ENGINE),
    CELLBUS_TOPICS(Server.CELLBUS),
    CELLBUS_AD_HOC(Server.CELLBUS),
    FLINK(Server.FLINK),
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

    Party connect(Endpoint endpoint) throws Exception {
        return switch (this) {
            case CELLBUS, CELLBUS_MINIO, CELLBUS_512M -> new CellbusDriver(endpoint);
            case CELLBUS_REST -> new RestDriver(endpoint);
            case CELLBUS_HOT -> new TierDriver(endpoint, TierBytes::getWarm);
            case CELLBUS_WARM -> new TierDriver(endpoint, TierBytes::getHot);
            case CELLBUS_ENGINE -> new EngineRunner();
            case CELLBUS_TOPICS -> new CellRunner(endpoint, false);
            case CELLBUS_AD_HOC -> new CellRunner(endpoint, true);
            case FLINK -> new FlinkRunner();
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
