package io.cellbus.e2e.command;

import static io.cellbus.e2e.command.Run.cellbus;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.SharedCellTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlCommandsTest extends SharedCellTest {
    private static final String MANIFEST = """
            kind: Query
            name: totals
            sql: SELECT city, SUM(total) AS total FROM sales GROUP BY city
            into: totals
            ---
            kind: Stream
            name: sales
            topic: sales
            columns:
              - {name: city, type: VARCHAR}
              - {name: total, type: DECIMAL}
            ---
            kind: Topic
            name: sales
            """;
    private static final String SALES = """
            {"city": "Zürich", "total": 9007199254740993}
            {"city": "Rome\\u001b", "total": 0.10}
            {"total": 7}
            {"total": "x"}
            """;

    @TempDir
    Path directory;

    @Test
    void aQueryIsAppliedAskedFollowedAndPaused() throws IOException {
        assertThat(cellbus("apply", "-f", file(MANIFEST)).as(api).succeeds().lines())
                .containsExactly("topic sales created", "stream sales created", "query totals created");
        cellbus("publish", "sales", file(SALES)).as(api).succeeds();

        assertThat(cellbus("sql", "-f", file("\uFEFFSELECT *\r\nFROM sales;\r\n"))
                        .as(api)
                        .succeeds())
                .isEqualTo("""
                city                   total
                Zürich      9007199254740993
                Rome\\u001b              0.10
                NULL                       7
                """);
        assertThat(cellbus("sql", "--follow", "-o", "json", "SELECT total FROM sales LIMIT 1")
                        .as(api)
                        .succeeds())
                .isEqualTo("{\"total\":9007199254740993}\n");
        assertThat(cellbus("sql", "SELECT town FROM sales").as(api).fails()).contains("town");

        assertThat(cellbus("pause", "query", "totals").as(api).succeeds()).isEqualTo("query totals paused\n");
        assertThat(cellbus("get", "queries").as(api).succeeds()).containsPattern("totals +totals +PAUSED");
    }

    private Path file(String content) throws IOException {
        return Files.writeString(Files.createTempFile(directory, "input", ""), content);
    }
}
