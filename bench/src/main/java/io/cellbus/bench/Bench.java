package io.cellbus.bench;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.cellbus.bench.driver.Endpoint;
import io.cellbus.bench.load.Load;
import io.cellbus.bench.server.Scratch;
import io.cellbus.bench.server.Server;
import io.cellbus.bench.server.Server.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line: runs each workload on each side, one server at a time. */
@Command(
        name = "scripts/bench",
        sortOptions = false,
        description = "Measures Cellbus beside its peers, prints a table and writes bench/target/results.json.",
        footer = "%nCELLBUS_JAVA_OPTS adds JVM flags to the cell, and BENCH_CLIENT_OPTS to every client.")
public final class Bench implements Callable<Integer> {
    /** Of the free disk, for one side's payloads. A deleted topic's space may come back only after its server stops. */
    private static final double DISK_SHARE = 0.6;

    @Parameters(
            paramLabel = "WORKLOAD",
            description = "W1-W8, W11, W12, W1-minio, W1-long, warm, keys, filter, idle or soak; all by default.")
    List<String> ids = List.of();

    @Option(
            names = "--only",
            split = ",",
            paramLabel = "PRODUCT",
            description = "cellbus, flink, kafka, nats or rabbitmq.")
    Set<Product> products = EnumSet.allOf(Product.class);

    @Option(names = "--seconds", paramLabel = "N", description = "The length of a run.")
    @Nullable
    Double seconds;

    @Option(names = "--runs", paramLabel = "N", description = "Runs on each side.")
    @Nullable
    Integer runs;

    @Option(names = "--warmup", paramLabel = "N", description = "Seconds of warm-up on each side.")
    @Nullable
    Double warmUp;

    @Option(names = "--no-build", description = "Use the harness as it was last built.")
    boolean noBuild;

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    /** Workloads that vary only the cell share their peers' figures. */
    private record Trial(Supplier<Load<?>> load, Timing timing, Side side) {}

    private final Map<Trial, Measurement> done = new HashMap<>();

    static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((error, _, _) -> {
                    System.err.println("bench: " + error.getMessage());
                    return 2;
                })
                .execute(arguments));
    }

    /** Returns 1 if a workload failed. A missed target is a result, not a failure. */
    @Override
    public Integer call() throws IOException {
        List<Workload> workloads =
                ids.isEmpty() ? Workload.ALL : ids.stream().map(Workload::named).toList();
        requireInstalled(workloads);
        Results results = new Results(Scratch.TARGET.resolve("results.json"));
        StringBuilder table = new StringBuilder();
        int status = 0;
        for (Workload workload : workloads) {
            Timing timing = timing(workload);
            try {
                Outcome outcome = new Outcome(workload, timing, measure(workload, timing));
                results.put(outcome);
                table.append(Table.of(outcome));
            } catch (Exception e) {
                results.putFailure(workload, e.toString());
                table.append("%n%s  FAILED: %s%n".formatted(workload.id(), e.getMessage()));
                status = 1;
            }
        }
        System.out.println(table + "\nWritten to " + results.file());
        return status;
    }

    private void requireInstalled(List<Workload> workloads) {
        List<String> missing = workloads.stream()
                .flatMap(workload -> sides(workload).stream())
                .flatMap(side -> side.server().missing())
                .distinct()
                .toList();
        if (!missing.isEmpty()) {
            throw new IllegalStateException(String.join("\nbench: ", missing));
        }
    }

    private Map<Side, Measurement> measure(Workload workload, Timing timing) throws Exception {
        long diskBytes = (long) (Files.getFileStore(Scratch.TARGET).getUsableSpace() * DISK_SHARE);
        Map<Server, List<Side>> unmeasured = sides(workload).stream()
                .filter(side -> !done.containsKey(new Trial(workload.load(), timing, side)))
                .collect(groupingBy(Side::server, LinkedHashMap::new, toList()));
        for (Map.Entry<Server, List<Side>> group : unmeasured.entrySet()) {
            Server server = group.getKey();
            try (Scratch scratch =
                    new Scratch(workload.id() + "-" + server.name().toLowerCase(Locale.ROOT))) {
                Endpoint endpoint = server.start(scratch);
                for (Side side : group.getValue()) {
                    var job = new Client.Job(workload.id(), side, endpoint, timing, diskBytes);
                    done.put(new Trial(workload.load(), timing, side), Client.fork(job, scratch));
                }
            }
        }
        Map<Side, Measurement> measured = new LinkedHashMap<>();
        sides(workload).forEach(side -> measured.put(side, done.get(new Trial(workload.load(), timing, side))));
        return measured;
    }

    private List<Side> sides(Workload workload) {
        return workload.sides().stream()
                .filter(side -> products.contains(side.server().product()))
                .toList();
    }

    private Timing timing(Workload workload) {
        Timing usual = workload.timing();
        return new Timing(
                requireNonNullElse(warmUp, usual.warmUpSeconds()),
                requireNonNullElse(seconds, usual.seconds()),
                requireNonNullElse(runs, usual.runs()));
    }
}
