package io.cellbus.bench.server;

import com.google.common.collect.ImmutableList;
import io.cellbus.bench.driver.Endpoint;
import java.util.Map;
import java.util.stream.Stream;

/** A product, set up one way, as a private server on loopback. */
public enum Server {
    CELLBUS(Product.CELLBUS),
    CELLBUS_MINIO(Product.CELLBUS, Program.MINIO),
    CELLBUS_512M(Product.CELLBUS),
    CELLBUS_HOT(Product.CELLBUS),
    CELLBUS_WARM(Product.CELLBUS),
    ENGINE(Product.CELLBUS),
    FLINK(Product.FLINK),
    KAFKA(Product.KAFKA),
    NATS(Product.NATS, Program.NATS),
    RABBITMQ(Product.RABBITMQ, Program.RABBITMQ);

    public enum Product {
        CELLBUS,
        FLINK,
        KAFKA,
        NATS,
        RABBITMQ
    }

    private final Product product;
    private final ImmutableList<Program> programs;

    Server(Product product, Program... programs) {
        this.product = product;
        this.programs = ImmutableList.copyOf(programs);
    }

    public Product product() {
        return product;
    }

    /** It runs inside its client's JVM, on data in memory. */
    public boolean isEmbedded() {
        return this == ENGINE || this == FLINK;
    }

    /** What must be installed before it can start. */
    public Stream<String> missing() {
        return programs.stream().filter(program -> !program.isInstalled()).map(Program::advice);
    }

    /** It runs until the scratch directory is closed. */
    public Endpoint start(Scratch scratch) throws Exception {
        return switch (this) {
            case CELLBUS -> Cells.start(scratch, Map.of(), "");
            case CELLBUS_MINIO -> Cells.start(scratch, Cells.startMinio(scratch), "");
            case CELLBUS_512M -> Cells.start(scratch, Map.of(), "-Xmx512m");
            case CELLBUS_HOT ->
                Cells.start(
                        scratch, Map.of("CELLBUS_TIERS_HOT_TIME", "1h", "CELLBUS_TIERS_HOT_SIZE", "900M"), "-Xmx512m");
            case CELLBUS_WARM -> Cells.start(scratch, Map.of("CELLBUS_TIERS_HOT_TIME", "5s"), "-Xmx512m");
            case ENGINE, FLINK -> new Endpoint(0, "");
            case KAFKA -> Peers.startKafka(scratch);
            case NATS -> Peers.startNats(scratch);
            case RABBITMQ -> Peers.startRabbitMq(scratch);
        };
    }
}
