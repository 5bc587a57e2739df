package io.cellbus.fluxdb.objects;

import static io.cellbus.fluxdb.objects.ObjectStoreContract.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A kill keeps the page cache, so only a simulated power cut shows whether {@link DirectoryStore} syncs enough. */
@Timeout(60)
class PowerCutTest {
    private static final int PROCESSES = 4;
    private static final int PUTS_PER_PROCESS = 12;

    /** An Error, as a killed process runs no clean-up. */
    private static final class Killed extends Error {}

    private Path root;
    private VolatileDisk disk;

    @BeforeEach
    void mount(@TempDir Path scratch) throws IOException {
        disk = new VolatileDisk(scratch.toRealPath());
        root = scratch.toRealPath().resolve("data/objects");
    }

    static LongStream seeds() {
        return LongStream.range(0, 100);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyPutThatReturnedSurvives(long seed) throws Exception {
        assertThat(lostObjects(seed, path -> false)).isEmpty();
    }

    @Test
    void aStoreThatSkippedFileSyncsWouldBeCaught() throws Exception {
        assertThat(lostObjects(1, Files::isRegularFile)).isNotEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"log/0", "log", "", "..", "../.."})
    void aStoreThatSkippedOneDirectorysSyncsWouldBeCaught(String directory) throws Exception {
        assertThat(lostObjects(1, root.resolve(directory).normalize()::equals)).isNotEmpty();
    }

    @Test
    void aPutDoesNotTrustADirectoryThatAnotherHasYetToSync() throws Exception {
        var stalled = new CompletableFuture<Void>();
        var resume = new CompletableFuture<Void>();
        DirectoryStore.Sync firstSyncOfLogStalls = (path, channel) -> {
            if (path.endsWith("log") && stalled.complete(null)) {
                resume.join();
            }
            disk.force(path, channel);
        };
        try (var store = new DirectoryStore(root, firstSyncOfLogStalls);
                var threads = Executors.newSingleThreadExecutor()) {
            Future<byte[]> first = threads.submit(() -> put(store, "log/3f/first", 10));
            stalled.get();
            byte[] second = put(store, "log/3f/second", 10);
            boolean secondSurvives = survives("log/3f/second", second);
            resume.complete(null);

            assertThat(secondSurvives).isTrue();
            assertThat(survives("log/3f/first", first.get())).isTrue();
        }
    }

    @Test
    void aDeletedObjectStaysDeleted() throws IOException {
        try (var store = new DirectoryStore(root, disk)) {
            put(store, "log/3f/a", 10);
            store.delete("log/3f/a");
        }
        assertThat(disk.afterPowerCut(root.resolve("log/3f/a"))).isEmpty();
    }

    /**
     * Runs a series of processes over one directory, killing all but the last at a random sync. Returns the objects that
     * a power cut would lose, right after their put or at the very end.
     */
    private Set<String> lostObjects(long seed, Predicate<Path> skipSync) throws Exception {
        Random random = new Random(seed);
        Map<String, byte[]> acknowledged = new ConcurrentHashMap<>();
        Set<String> lost = ConcurrentHashMap.newKeySet();
        for (int process = 1; process <= PROCESSES; process++) {
            var syncsLeft =
                    new AtomicInteger(process == PROCESSES ? Integer.MAX_VALUE : random.nextInt(1 << (2 * process)));
            DirectoryStore.Sync sync = (path, channel) -> {
                if (syncsLeft.getAndDecrement() <= 0) {
                    throw new Killed();
                }
                if (!skipSync.test(path)) {
                    disk.force(path, channel);
                }
            };
            Map<String, Integer> sizes = new HashMap<>();
            for (int i = 0; i < PUTS_PER_PROCESS; i++) {
                String directory = (random.nextInt(4) == 0 ? "cold/" : "log/") + random.nextInt(4);
                sizes.put(directory + "/" + process + "-" + i, 1 + random.nextInt(1 << random.nextInt(20)));
            }
            try (var store = new DirectoryStore(root, sync);
                    var threads = Executors.newFixedThreadPool(1 + random.nextInt(4))) {
                List<Callable<Void>> puts = new ArrayList<>();
                sizes.forEach((name, size) -> puts.add(() -> {
                    try {
                        acknowledged.put(name, put(store, name, size));
                        if (!survives(name, acknowledged.get(name))) {
                            lost.add(name);
                        }
                    } catch (Killed _) {
                        // Nothing was promised.
                    }
                    return null;
                }));
                for (Future<Void> put : threads.invokeAll(puts)) {
                    put.get();
                }
            } catch (Killed _) {
                // It died while opening the store.
            }
        }
        assertThat(acknowledged).hasSizeGreaterThanOrEqualTo(PUTS_PER_PROCESS);
        acknowledged.keySet().stream()
                .filter(name -> !survives(name, acknowledged.get(name)))
                .forEach(lost::add);
        return lost;
    }

    private static byte[] put(ObjectStore store, String name, int size) throws IOException {
        byte[] bytes = randomBytes(name.hashCode(), size);
        store.put(name, List.of(ByteBuffer.wrap(bytes)));
        return bytes;
    }

    private boolean survives(String name, byte[] bytes) {
        return Arrays.equals(disk.afterPowerCut(root.resolve(name)).orElse(null), bytes);
    }
}
