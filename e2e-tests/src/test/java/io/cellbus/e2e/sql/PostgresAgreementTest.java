package io.cellbus.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.Resources;
import io.cellbus.api.stored.Plan;
import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.engine.flow.Driver;
import io.cellbus.sql.query.QueryPlanner;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.logmanager.LogContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The planner and the engine, ad hoc and continuously, against PostgreSQL on the queries of agreement.sql. */
class PostgresAgreementTest {
    private static final List<RandomTables> TABLES = IntStream.range(
                    0, Integer.getInteger("cellbus.agreement.seeds", 3))
            .mapToObj(RandomTables::new)
            .toList();
    private static final Pattern LINE = Pattern.compile("(?:(bounded|ordered): )?(.*?)(?: <=> (.*))?");
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Outside a Quarkus application it would trace every rule. */
    private static final Logger CALCITE_LOG = LogContext.getLogContext().getLogger("org.apache.calcite");

    private static Deployment deployment;
    private static Connection postgres;

    @BeforeAll
    static void createTables(@TempDir Path directory) throws SQLException {
        CALCITE_LOG.setLevel(Level.WARNING);
        deployment = new Deployment(directory);
        postgres = deployment.connect();
        for (RandomTables tables : TABLES) {
            tables.createIn(postgres);
        }
    }

    @AfterAll
    static void stop() throws SQLException {
        postgres.close();
        deployment.close();
    }

    @TestFactory
    Stream<DynamicTest> givesTheSameRows() throws IOException {
        return Resources.readLines(Resources.getResource("agreement.sql"), StandardCharsets.UTF_8).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("--"))
                .map(line -> DynamicTest.dynamicTest(line, () -> compare(line)));
    }

    private static void compare(String line) throws SQLException, IOException {
        Matcher parts = LINE.matcher(line);
        assertThat(parts.matches()).isTrue();
        for (boolean bounded : parts.group(1) == null ? List.of(true, false) : List.of(true)) {
            Plan plan = QueryPlanner.plan(parts.group(2), RandomTables::definitionOf, bounded)
                    .plan();
            for (RandomTables tables : TABLES) {
                List<String> ours = run(plan, tables);
                List<String> theirs = ask(Objects.requireNonNullElse(parts.group(3), parts.group(2)), tables);
                if (!"ordered".equals(parts.group(1))) {
                    Collections.sort(ours);
                    Collections.sort(theirs);
                }
                assertThat(ours).as("%s, bounded %s: %s", tables, bounded, line).isEqualTo(theirs);
            }
        }
    }

    private static List<String> run(Plan plan, RandomTables tables) throws IOException {
        Driver driver = new Driver(plan);
        tables.sendTo(driver, !plan.getBounded());
        assertThat(driver.finish().rejections()).isEmpty();
        List<String> rows = new ArrayList<>();
        for (String row : driver.rows()) {
            rows.add(textOf(JSON.readValue(row, LinkedHashMap.class).values()));
        }
        return rows;
    }

    private static List<String> ask(String sql, RandomTables tables) throws SQLException {
        postgres.setSchema(tables.toString());
        List<String> rows = new ArrayList<>();
        try (Statement statement = postgres.createStatement();
                ResultSet found = statement.executeQuery(sql)) {
            while (found.next()) {
                List<Object> values = new ArrayList<>();
                for (int column = 1; column <= found.getMetaData().getColumnCount(); column++) {
                    values.add(found.getObject(column));
                }
                rows.add(textOf(values));
            }
        }
        return rows;
    }

    /** The two divide to different numbers of digits. */
    private static String textOf(Collection<?> values) {
        return values.stream()
                .map(value -> switch (value) {
                    case null -> "NULL";
                    case Number number ->
                        new BigDecimal(number.toString())
                                .setScale(9, RoundingMode.HALF_UP)
                                .stripTrailingZeros()
                                .toPlainString();
                    case Timestamp time ->
                        time.toLocalDateTime().toInstant(ZoneOffset.UTC).toString();
                    default -> value.toString();
                })
                .collect(Collectors.joining("|"));
    }
}
