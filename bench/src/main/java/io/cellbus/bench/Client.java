package io.cellbus.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import io.cellbus.bench.driver.Endpoint;
import io.cellbus.bench.driver.Party;
import io.cellbus.bench.load.Budget;
import io.cellbus.bench.load.Load;
import io.cellbus.bench.load.Run;
import io.cellbus.bench.server.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Measures one side in a JVM of its own, so that no side runs on code that was compiled for another. */
final class Client {
    static final String OPTIONS_VARIABLE = "BENCH_CLIENT_OPTS";

    private static final List<String> JVM_FLAGS = List.of(
            "-Xms1g",
            "-Xmx1g",
            "-XX:+AlwaysPreTouch",
            "-XX:+UseParallelGC",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error");

    /** A load's first run is its coldest, and the second shows the JIT the paths that end and begin one. */
    private static final int WARM_UP_RUNS = 2;

    private static final ObjectMapper JSON = new ObjectMapper();

    /** @param diskBytes the payload that all its runs together may write */
    record Job(String workload, Side side, Endpoint endpoint, Timing timing, long diskBytes) {
        Budget budget(double seconds, boolean warmUp) {
            return new Budget(seconds, (long) (diskBytes * seconds / timing.totalSeconds()), warmUp);
        }
    }

    private Client() {}

    static Measurement fork(Job job, Scratch scratch) throws IOException, InterruptedException {
        File jobFile = scratch.resolve("job.json").toFile();
        File resultFile = scratch.resolve("measurement.json").toFile();
        JSON.writeValue(jobFile, job);
        List<String> command = new ArrayList<>(List.of(Scratch.JAVA));
        command.addAll(JVM_FLAGS);
        if (job.side.server().isEmbedded()) {
            command.addAll(List.of("-Xms3g", "-Xmx3g"));
        }
        command.addAll(
                Splitter.on(' ').omitEmptyStrings().splitToList(System.getenv().getOrDefault(OPTIONS_VARIABLE, "")));
        command.addAll(List.of("-cp", classPath(job.side), Client.class.getName()));
        command.addAll(List.of(jobFile.getPath(), resultFile.getPath()));
        if (scratch.start(new ProcessBuilder(command).inheritIO()).waitFor() != 0) {
            throw new IOException("The " + job.side.label() + " client failed; its error is above.");
        }
        return JSON.readValue(resultFile, Measurement.class);
    }

    private static String classPath(Side side) throws IOException {
        String own = System.getProperty("java.class.path");
        // Flink comes first, so that it has the libraries that it was released with.
        return side == Side.FLINK
                ? Files.readString(Path.of("libs/flink/runtime/target/classpath")) + File.pathSeparator + own
                : own;
    }

    static void main(String[] files) throws Exception {
        // A failed client's threads would keep the JVM alive.
        Thread.currentThread().setUncaughtExceptionHandler((_, error) -> {
            System.err.print(Throwables.getStackTraceAsString(error));
            System.exit(1);
        });
        JSON.writeValue(new File(files[1]), measure(JSON.readValue(new File(files[0]), Job.class)));
        System.exit(0);
    }

    private static Measurement measure(Job job) throws Exception {
        @SuppressWarnings("unchecked") // A workload lists only the sides that its load can use.
        Load<Party> load = (Load<Party>) Workload.named(job.workload).load().get();
        try (Party driver = job.side.connect(job.endpoint)) {
            double warmUp = job.timing.warmUpSeconds();
            // A load that sizes its runs from the one before may need more of them to fill the time.
            for (double left = warmUp; left > warmUp / 10; ) {
                Run run = load.run(driver, job.budget(Math.min(left, warmUp / WARM_UP_RUNS), true));
                report(job, "warm-up", run);
                left -= run.capped() ? warmUp / WARM_UP_RUNS : run.seconds();
            }
            List<Run> runs = new ArrayList<>();
            while (runs.size() < job.timing.runs()) {
                runs.add(load.run(driver, job.budget(job.timing.seconds(), false)));
                report(job, "run " + runs.size(), runs.getLast());
            }
            load.finish();
            return new Measurement(driver.version(), runs);
        }
    }

    private static void report(Job job, String name, Run run) {
        System.err.printf(
                "%-9s %-16s %-8s %5.1f s  %s%s%n",
                job.workload,
                job.side.label(),
                name,
                run.seconds(),
                Table.figures(run.figures()),
                run.capped() ? Table.CAPPED : "");
    }
}
