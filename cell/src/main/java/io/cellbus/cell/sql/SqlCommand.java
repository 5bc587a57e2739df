package io.cellbus.cell.sql;

import com.google.common.collect.Lists;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.RowChange;
import io.cellbus.api.v1.SqlFaults;
import io.cellbus.api.v1.SqlResult;
import io.cellbus.api.v1.SqlUpdate;
import io.cellbus.cell.cli.ClientCommand;
import io.cellbus.cell.cli.Input;
import io.cellbus.cell.cli.StyleOption;
import io.cellbus.cell.cli.Terminal;
import io.cellbus.client.Cellbus;
import io.cellbus.client.LiveResults;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Run SQL over what the streams hold now, or keep it running.")
public final class SqlCommand extends ClientCommand {
    private static final int MAX_BYTES = Limits.MIB;

    @Parameters(arity = "0..1", paramLabel = "SQL", description = "A query (default: standard input).")
    @Nullable
    String sql;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Read the query from a file.")
    @Nullable
    String file;

    @Option(names = "--query", paramLabel = "NAME", description = "Follow the results of a saved query.")
    @Nullable
    String query;

    @Option(names = "--follow", description = "Print results as they come, until Ctrl-C.")
    boolean follow;

    @Option(names = "--latest", description = "Follow only what is published from now on.")
    boolean latest;

    @Mixin
    StyleOption output = new StyleOption();

    @Override
    protected void run(Cellbus cell) throws IOException {
        if (Stream.of(sql, file, query).filter(Objects::nonNull).count() > 1) {
            throw Reason.INVALID_ARGUMENT.because("Give one of SQL, --file and --query.");
        }
        Query.Start start = latest ? Query.Start.LATEST : Query.Start.EARLIEST;
        if (query != null) {
            follow(cell.watchQuery(query, start));
        } else if (follow || latest) {
            follow(cell.watchSql(text(), start));
        } else {
            print(cell.sql(text()));
        }
    }

    private String text() throws IOException {
        if (sql != null) {
            return sql;
        }
        Input input = new Input(Objects.requireNonNullElse(file, "-"));
        try (InputStream in = input.open()) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw Reason.TOO_LARGE.because(input + " is too long for a query.");
            }
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException e) {
            throw Reason.INVALID_ARGUMENT.because(input + " is not UTF-8. Save it as that.");
        }
    }

    private void print(SqlResult result) throws IOException {
        List<RowChange> rows = Lists.transform(
                result.getRowsList(), row -> RowChange.newBuilder().setRow(row).build());
        Terminal.print(new ResultPrinter(result.getColumnsList(), false, output.isJson()).lines(rows));
        result.getWarningsList().forEach(Terminal::note);
        report(result.getFaults());
    }

    private void follow(LiveResults results) throws IOException {
        ResultPrinter printer = null;
        while (!results.ended()) {
            SqlUpdate update = results.poll(Duration.ofMinutes(1)).orElse(null);
            if (update == null) {
                continue;
            }
            if (printer == null) {
                printer = new ResultPrinter(update.getColumnsList(), update.getUpdating(), output.isJson());
            }
            if (update.getRowsCount() > 0) {
                Terminal.print(printer.lines(update.getRowsList()));
            }
            update.getWarningsList().forEach(Terminal::note);
            report(update.getFaults());
        }
    }

    private static void report(SqlFaults faults) {
        String counts = faults.getAllFields().entrySet().stream()
                .map(count -> count.getKey().getName() + " " + count.getValue())
                .collect(Collectors.joining(", "));
        if (!counts.isEmpty()) {
            Terminal.note("Faults: " + counts);
        }
    }
}
