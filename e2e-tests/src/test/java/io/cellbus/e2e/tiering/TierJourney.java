package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Bodies.keyed;
import static io.cellbus.e2e.fixture.Eventually.await;
import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Limits;
import io.cellbus.e2e.fixture.Bodies;
import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Disk;
import io.cellbus.e2e.fixture.Service;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Takes messages through the warm and cold tiers, compaction and deletion. */
public final class TierJourney {
    private TierJourney() {}

    /** The service has not been started. */
    public static void require(Service service, Path bucket) {
        service.with(HurriedService.SETTINGS).start();
        Caller api = service.admin().newWorkspace();
        ok(api.put("/topics/table", Map.of("compacted", true)));
        api.createTopic("t", 1);
        List<String> sent = List.of("small", Bodies.noiseText(1, 2 * Limits.MIB), "text ".repeat(10_000));
        for (String text : sent) {
            api.publishTexts("t", List.of(text));
        }
        api.publish("table", sent.stream().map(text -> keyed("k", text)).toList());
        await("the compaction").until(() -> api.count("table") == 1);
        await("the warm tier").until(() -> bytes(api, "hot") == 0);
        assertThat(bytes(api, "warm")).isPositive();

        service.with(Map.of("CELLBUS_TIERS_COLD_AFTER", "1ms")).start();
        assertThat(api.readTexts("t").equals(sent)).as("the warm history").isTrue();
        ok(api.put("/topics/t", Map.of("retention", "0s")));
        await("the cold tier").until(() -> bytes(api, "warm") == 0);

        service.start();
        assertThat(api.readTexts("t").equals(sent)).as("the cold history").isTrue();
        assertThat(ok(api.get("/topics/table/latest?key=k"))
                        .at("/messages/0/text")
                        .asText())
                .isEqualTo(sent.getLast());
        assertThat(Disk.bytesUnder(bucket.resolve("cold"))).isGreaterThan(Limits.MIB);

        ok(api.delete("/topics/t"));
        ok(api.delete("/topics/table"));
        await("an empty bucket")
                .ignoreException(UncheckedIOException.class)
                .until(() -> Disk.filesUnder(bucket).isEmpty());
        assertThat(service.process().loggedErrors()).isEmpty();
    }

    private static long bytes(Caller api, String tier) {
        return ok(api.get("/topics/t")).at("/status/bytes/" + tier).asLong();
    }
}
