package io.cellbus.sql.cases;

import io.cellbus.api.Message;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.engine.flow.Driver;
import io.cellbus.sql.query.QueryPlanner;
import io.cellbus.sql.query.StreamColumns;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** Streams in memory, and the ways to run a query over their messages. */
final class Workspace {
    /** No event time in a case is ahead of it. */
    private static final long PUBLISH_MILLIS =
            Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();

    private static final long LONG_AFTER = TimeUnit.MILLISECONDS.toMicros(2 * PUBLISH_MILLIS);

    /** Tables come first, as they do in a running query. */
    private final List<CaseFile.Input> streams;

    private final Map<String, StreamSource> definitions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Workspace(List<CaseFile.Input> streams) {
        this.streams = streams.stream()
                .sorted(Comparator.comparing(stream -> !stream.isTable()))
                .toList();
        streams.forEach(stream -> definitions.put(stream.name(), definition(stream)));
    }

    static Workspace of(String declarations) {
        return new Workspace(CaseFile.parse("", declarations.lines().toList()).streams());
    }

    private static StreamSource definition(CaseFile.Input stream) {
        StreamSource.Builder source = StreamSource.newBuilder()
                .setStream(stream.name())
                .setTopic(stream.name())
                .setTable(stream.isTable())
                .setLateness(TimeUnit.MICROSECONDS.convert(
                        Duration.parse("PT" + stream.options().getOrDefault("lateness", "5s"))))
                .setMaxAhead(TimeUnit.MINUTES.toMicros(15));
        for (CaseFile.Column column : stream.columns()) {
            if (column.name().equals(stream.options().get("eventTime"))) {
                source.setEventTime(source.getColumnsCount());
            }
            source.addColumns(StreamColumns.compile(column.name(), column.type(), column.path()));
        }
        return source.build();
    }

    Plan plan(String sql, boolean bounded) {
        return QueryPlanner.plan(sql, definitions::get, bounded).plan();
    }

    /** Sends each stream as one batch, and ends the input. */
    Driver runWhole(Plan plan) {
        Driver driver = new Driver(plan);
        streams.forEach(stream -> send(driver, stream, stream.messages()));
        return driver.finish();
    }

    /** Sends the streams' messages by turns, with a save and a load after each, and lets the streams fall idle. */
    Driver runInterrupted(Plan plan) {
        Driver driver = new Driver(plan);
        streams.stream().filter(CaseFile.Input::isTable).forEach(table -> send(driver, table, table.messages()));
        List<CaseFile.Input> read = streams.stream()
                .filter(stream -> !stream.isTable())
                .filter(stream -> plan.getSourcesList().stream()
                        .anyMatch(source -> source.getStream().equals(stream.name())))
                .toList();
        int longest =
                read.stream().mapToInt(stream -> stream.messages().size()).max().orElse(0);
        for (int turn = 0; turn < longest; turn++) {
            for (CaseFile.Input stream : read) {
                if (turn < stream.messages().size()) {
                    send(driver, stream, stream.messages().subList(turn, turn + 1));
                    driver.restore(turn % 3 == 2);
                }
            }
        }
        return driver.idle(LONG_AFTER);
    }

    /** What a compacted topic would keep of a continuous query's output. */
    static List<String> compacted(Plan plan, Driver driver) {
        if (!plan.getUpdating()) {
            return driver.take();
        }
        Map<String, String> rows = new HashMap<>();
        for (String message : driver.take()) {
            int row = message.indexOf(" {");
            if (row < 0) {
                rows.remove(message);
            } else {
                rows.put(message.substring(0, row), message.substring(row + 1));
            }
        }
        return List.copyOf(rows.values());
    }

    private static void send(Driver driver, CaseFile.Input stream, List<CaseFile.Sent> messages) {
        driver.send(
                stream.name(),
                0,
                PUBLISH_MILLIS,
                messages.stream().map(Workspace::message).toList());
    }

    private static Message message(CaseFile.Sent sent) {
        String key = sent.fields().get("key");
        if (sent.isTombstone()) {
            return Message.tombstone(Objects.requireNonNull(key));
        }
        String subject = sent.fields().get("subject");
        Message message = (sent.payload().startsWith("{") ? Message.json(sent.payload()) : Message.text(sent.payload()))
                .withHeaders(sent.headers());
        Message keyed = key == null ? message : message.withKey(key);
        return subject == null ? keyed : keyed.withSubject(subject);
    }
}
