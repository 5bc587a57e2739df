package io.cellbus.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Files;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What a running cell and its embedded database take of the machine. */
public record Footprint(Endpoint cell) {
    static double mib(long bytes) {
        return bytes / (1024.0 * 1024);
    }

    /** After a full collection, which this causes. */
    public double liveHeapMib() throws IOException, InterruptedException {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Process histogram = new ProcessBuilder(jcmd, Long.toString(cell.pid()), "GC.class_histogram").start();
        String total = histogram.inputReader().lines().toList().getLast();
        if (histogram.waitFor() != 0) {
            throw new IOException("jcmd failed: " + total);
        }
        return mib(Long.parseLong(total.substring(total.lastIndexOf(' ') + 1)));
    }

    /** Tables and indexes, without the write-ahead log, which PostgreSQL bounds by itself. */
    public double databaseMib() {
        long bytes = 0;
        // File's calls take a file that has just been removed for an empty one.
        for (File file :
                Files.fileTraverser().breadthFirst(database().resolve("base").toFile())) {
            bytes += file.length();
        }
        return mib(bytes);
    }

    /** By process, since the database's processes come and go. */
    public Map<Long, Duration> cpuTimes() throws IOException {
        long postmaster = Long.parseLong(
                Files.asCharSource(database().resolve("postmaster.pid").toFile(), UTF_8)
                        .readFirstLine());
        return LongStream.of(cell.pid(), postmaster)
                .mapToObj(pid -> ProcessHandle.of(pid).orElseThrow())
                .flatMap(process -> Stream.concat(Stream.of(process), process.children()))
                .distinct()
                .collect(Collectors.toMap(
                        ProcessHandle::pid,
                        process -> process.info().totalCpuDuration().orElse(Duration.ZERO)));
    }

    public long cpuNanosSince(Map<Long, Duration> before) throws IOException {
        return cpuTimes().entrySet().stream()
                .mapToLong(process -> process.getValue()
                        .minus(before.getOrDefault(process.getKey(), Duration.ZERO))
                        .toNanos())
                .sum();
    }

    private Path database() {
        return Path.of(cell.directory(), "postgres");
    }
}
