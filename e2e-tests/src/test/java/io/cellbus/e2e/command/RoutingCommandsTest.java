package io.cellbus.e2e.command;

import static io.cellbus.e2e.command.Run.cellbus;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Seen;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoutingCommandsTest extends SharedCellTest {
    private static final String MANIFEST = """
            kind: Binding
            name: large
            exchange: events
            pattern: eu.#
            filter: payload.total > 100
            topic: orders
            ---
            kind: Exchange
            name: events
            ---
            kind: Topic
            name: orders
            """;

    @TempDir
    Path directory;

    @Test
    void anExchangeIsAppliedExplainedPublishedToAndDeleted() throws IOException {
        assertThat(cellbus("apply", "-f", file(MANIFEST)).as(api).succeeds().lines())
                .containsExactly("topic orders created", "exchange events created", "binding large created");
        assertThat(cellbus("explain", "events", "--subject", "eu.paid", "--payload", "{\"total\": 101}")
                        .as(api)
                        .succeeds())
                .startsWith("It would go to orders\n")
                .containsPattern("large +events +orders +- +ROUTED");

        String wanted = "{\"type\": \"eu.paid\", \"total\": 101}";
        Path lines = file("{\"type\": \"us.paid\", \"total\": 500}\n" + wanted + "\n");
        assertThat(cellbus("publish", "events", lines).as(api).fails()).contains("Add --exchange");
        assertThat(cellbus("publish", "--exchange", "events", lines, "--subject-field", "type")
                        .as(api)
                        .succeeds())
                .contains("2 messages", "to exchange events");

        String shown = cellbus("get", "topics", "-o", "yaml").as(api).succeeds();
        assertThat(shown).contains("events:exchange:unroutable").doesNotContain("inbox");
        cellbus("delete", "exchange", "events").as(api).succeeds();
        assertThat(api.read("orders", 0)).extracting(Seen::subject).containsExactly("eu.paid");
        assertThat(api.count("events:exchange:unroutable")).isEqualTo(1);
    }

    private Path file(String content) throws IOException {
        return Files.writeString(Files.createTempFile(directory, "input", ""), content);
    }
}
