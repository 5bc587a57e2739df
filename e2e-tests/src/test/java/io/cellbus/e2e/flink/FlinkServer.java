package io.cellbus.e2e.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/**
 * Runs scripts of Flink SQL for the tests, each job on a MiniCluster. It is the main class of a JVM that has only Flink
 * and the connector's jar, so it uses nothing else.
 */
public final class FlinkServer {
    private static final List<JobClient> RUNNING = new ArrayList<>();

    private FlinkServer() {}

    /** Counts how often the job has failed in it. It fails once at each thousandth number, and is slow between. */
    public static final class Stumble extends ScalarFunction {
        private static final Set<Long> FAILED_AT = ConcurrentHashMap.newKeySet();

        public int eval(Long number) throws InterruptedException {
            if (number % 1000 == 999 && FAILED_AT.add(number)) {
                throw new IllegalStateException("The injected failure at " + number + ".");
            }
            Thread.sleep(1);
            return FAILED_AT.size();
        }
    }

    static void main(String[] port) throws IOException {
        HttpServer server = HttpServer.create(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port[0])), 0);
        server.createContext("/", FlinkServer::answer);
        server.start();
    }

    private static void answer(HttpExchange exchange) throws IOException {
        StringWriter text = new StringWriter();
        int status = 200;
        try {
            // A script ends the jobs that the one before left running.
            for (JobClient job : RUNNING) {
                job.cancel().exceptionally(_ -> null).get();
            }
            RUNNING.clear();
            String script = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            run(script, exchange.getRequestURI().getPath().equals("/start"), new PrintWriter(text));
        } catch (Exception | LinkageError e) {
            e.printStackTrace(new PrintWriter(text));
            status = 400;
        }
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(text.toString().getBytes(UTF_8));
        }
    }

    private static void run(String script, boolean inBackground, PrintWriter out) throws Exception {
        Configuration settings =
                Configuration.fromMap(Map.of("parallelism.default", "1", "table.local-time-zone", "UTC"));
        TableEnvironment tables = null;
        for (String statement : script.lines().collect(Collectors.joining("\n")).split(";\\s*(\n|$)", -1)) {
            String[] quoted = statement.split("'", -1);
            if (statement.strip().startsWith("SET ")) {
                settings.setString(quoted[1], quoted[3]);
            } else if (!statement.isBlank()) {
                if (tables == null) {
                    tables = TableEnvironment.create(EnvironmentSettings.newInstance()
                            .withConfiguration(settings)
                            .build());
                    tables.createTemporaryFunction("stumble", Stumble.class);
                }
                execute(tables, statement.strip(), inBackground, out);
            }
        }
    }

    private static void execute(TableEnvironment tables, String statement, boolean inBackground, PrintWriter out)
            throws Exception {
        if (statement.startsWith("PLAN ")) {
            out.print(
                    tables.compilePlanSql(statement.substring("PLAN ".length())).asJsonString());
            return;
        }
        TableResult result = tables.executeSql(statement);
        if (statement.startsWith("INSERT") && inBackground) {
            RUNNING.add(result.getJobClient().orElseThrow());
        } else if (statement.startsWith("INSERT")) {
            result.await();
        } else if (!statement.startsWith("CREATE")) {
            try (CloseableIterator<Row> rows = result.collect()) {
                rows.forEachRemaining(row -> out.println(line(row)));
            }
        }
    }

    /** + or -, then the values, with a bar between each two. */
    private static String line(Row row) {
        return IntStream.range(0, row.getArity())
                .mapToObj(column -> switch (row.getField(column)) {
                    case null -> "null";
                    case BigDecimal number -> number.stripTrailingZeros().toPlainString();
                    case Double number ->
                        BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
                    case LocalDateTime time -> time.toInstant(ZoneOffset.UTC).toString();
                    case Object other -> other.toString();
                })
                .collect(Collectors.joining("|", row.getKind().shortString().substring(0, 1), ""));
    }
}
