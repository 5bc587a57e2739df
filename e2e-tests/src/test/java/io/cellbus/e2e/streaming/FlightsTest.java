package io.cellbus.e2e.streaming;

import static io.cellbus.e2e.fixture.Replies.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.cellbus.e2e.fixture.SqlCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against PostgreSQL's answer. The property cellbus.e2e.flights names a file of real flights to use. */
class FlightsTest extends SharedCellTest {
    private static final String HOURLY_DELAYS = """
            SELECT origin, window_start AS since, COUNT(*) AS flights, SUM(delay) AS total, MAX(delay) AS worst,
                   CAST(ROUND(AVG(delay) * 100) AS BIGINT) AS mean
            FROM TABLE(TUMBLE(TABLE flights, DESCRIPTOR("date"), INTERVAL '1' HOUR))
            GROUP BY origin, window_start, window_end""";

    private static final String IN_POSTGRESQL = """
            WITH flights AS (
                SELECT f ->> 'origin' AS origin, (f ->> 'delay')::bigint AS delay,
                       date_trunc('hour', (f ->> 'date')::timestamptz AT TIME ZONE 'UTC') AS since
                FROM (SELECT line::json AS f FROM string_to_table(?, E'\\n') line) lines)
            SELECT translate(row_to_json(hourly)::text, '"', '''') FROM (
                SELECT origin, to_char(since, 'YYYY-MM-DD"T"HH24:MI:SS"Z"') AS since, count(*) AS flights,
                       sum(delay) AS total, max(delay) AS worst, round(avg(delay) * 100) AS mean
                FROM flights GROUP BY origin, flights.since) hourly""";

    @Test
    void hourlyDelaysPerAirportAreThoseOfPostgresql(@TempDir Path directory) throws IOException, SQLException {
        String file = System.getProperty("cellbus.e2e.flights");
        String flights =
                file == null ? madeUpFlights() : Files.readString(Path.of(file)).strip();
        SqlCalls sql = new SqlCalls(api, streaming);
        api.createTopic("flights", 4);
        ok(sql.putStream(
                "flights",
                "flights",
                "date TIMESTAMP, delay BIGINT, origin VARCHAR",
                Map.of("eventTime", "date", "idleTimeout", "1s")));
        ok(api.post("/topics/flights/messages", "application/x-ndjson", flights));
        ok(sql.putQuery("hourly", HOURLY_DELAYS, "hourly"));

        List<String> expected = sorted(answerOfPostgresql(directory, flights));

        assertThat(expected).hasSizeGreaterThan(10_000);
        assertThat(sorted(sql.rows(HOURLY_DELAYS))).isEqualTo(expected);
        assertThat(sorted(sql.awaitRows("hourly", expected.size()))).isEqualTo(expected);
    }

    private static String madeUpFlights() {
        SplittableRandom random = new SplittableRandom(1);
        Instant first = Instant.parse("2001-01-01T00:00:00Z");
        return IntStream.range(0, 20_000)
                .mapToObj(n -> "{'date':'%s','delay':%d,'origin':'A%d'}"
                        .formatted(first.plusSeconds(300L * n), random.nextInt(-30, 200), random.nextInt(20)))
                .map(SqlCalls::json)
                .collect(Collectors.joining("\n"));
    }

    private static List<String> answerOfPostgresql(Path directory, String flights) throws SQLException {
        try (Deployment deployment = new Deployment(directory);
                Connection connection = deployment.connect();
                PreparedStatement query = connection.prepareStatement(IN_POSTGRESQL)) {
            query.setString(1, flights);
            List<String> rows = new ArrayList<>();
            try (ResultSet found = query.executeQuery()) {
                while (found.next()) {
                    rows.add(found.getString(1));
                }
            }
            return rows;
        }
    }

    private static List<String> sorted(List<String> rows) {
        return rows.stream().sorted().toList();
    }
}
