package io.cellbus.sql.cases;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Streams, their messages, and statements with what they must give. It needs only the JDK, so that the same files can
 * be run against a server.
 *
 * <pre>
 * # A comment
 * !stream orders (id BIGINT, ts TIMESTAMP, area VARCHAR FROM headers['area']) eventTime=ts lateness=5s [table]
 * [key=K] [subject=S] [header.NAME=V] {"id": 1}, or tombstone     a message a line, up to an empty line
 *
 * SELECT id, area FROM orders;                                    and then one or more of these:
 * id | area                                                       a cell is JSON, or else text
 * 1  | north
 * !ok [ordered] [bounded|continuous]                              with neither, both must give the rows
 * part of the message
 * !error [bounded|continuous]
 * part of EXPLAIN, one or more lines in order
 * !plan [bounded]
 * </pre>
 */
public record CaseFile(String name, List<CaseFile.Input> streams, List<CaseFile.Case> cases) {
    private static final Pattern STREAM = Pattern.compile("!stream (\\w+) \\((.*)\\)([^)]*)");
    private static final Pattern COLUMN = Pattern.compile("(\\S+) (.+?)(?: FROM (.+))?");
    private static final Pattern MESSAGE = Pattern.compile("((?:[\\w.-]+=\\S* +)*)(.*)");
    private static final Pattern JSON_CELL = Pattern.compile("null|true|false|-?\\d+(\\.\\d+)?(E-?\\d+)?|[\"\\[{].*");

    /** Its options are eventTime, lateness and table, which has no value. */
    public record Input(String name, List<Column> columns, Map<String, String> options, List<Sent> messages) {
        public boolean isTable() {
            return options.containsKey("table");
        }
    }

    /** The path is empty if it is not given. */
    public record Column(String name, String type, String path) {}

    /** Its fields are key, subject and header.NAME. */
    public record Sent(Map<String, String> fields, String payload) {
        public boolean isTombstone() {
            return payload.equals("tombstone");
        }

        public Map<String, String> headers() {
            Map<String, String> headers = new LinkedHashMap<>();
            fields.forEach((name, value) -> {
                if (name.startsWith("header.")) {
                    headers.put(name.substring("header.".length()), value);
                }
            });
            return headers;
        }
    }

    public enum Outcome {
        OK,
        ERROR,
        PLAN
    }

    /** What is expected is rows, as compact JSON objects, or parts of a message or of a plan. */
    public record Case(int line, String sql, Outcome outcome, Set<String> options, List<String> expected) {
        public boolean bounded() {
            return outcome == Outcome.PLAN ? options.contains("bounded") : !options.contains("continuous");
        }

        public boolean continuous() {
            return !options.contains("bounded");
        }

        /** Of a bounded result. */
        public boolean ordered() {
            return options.contains("ordered");
        }
    }

    public static List<CaseFile> readAll(Path directory) throws IOException {
        List<CaseFile> files = new ArrayList<>();
        try (Stream<Path> paths = Files.list(directory)) {
            for (Path path : paths.sorted().toList()) {
                files.add(parse(path.getFileName().toString(), Files.readAllLines(path)));
            }
        }
        return files;
    }

    public static CaseFile parse(String name, List<String> lines) {
        List<Input> streams = new ArrayList<>();
        List<Case> cases = new ArrayList<>();
        for (int start = 0, end; start < lines.size(); start = end + 1) {
            for (end = start; end < lines.size() && !lines.get(end).isBlank(); ) {
                end++;
            }
            List<String> block = lines.subList(start, end).stream()
                    .dropWhile(line -> line.startsWith("#"))
                    .toList();
            if (!block.isEmpty() && block.getFirst().startsWith("!stream")) {
                streams.add(input(block));
            } else if (!block.isEmpty()) {
                cases.addAll(cases(block, end - block.size() + 1, name));
            }
        }
        return new CaseFile(name, streams, cases);
    }

    private static Input input(List<String> block) {
        Matcher head = match(STREAM, block.getFirst());
        List<Column> columns = outermost(head.group(2)).stream()
                .map(column -> match(COLUMN, column.strip()))
                .map(column -> new Column(column.group(1), column.group(2), Objects.toString(column.group(3), "")))
                .toList();
        List<Sent> messages = block.stream()
                .skip(1)
                .map(line -> match(MESSAGE, line))
                .map(message -> new Sent(settings(message.group(1)), message.group(2)))
                .toList();
        return new Input(head.group(1), columns, settings(head.group(3)), messages);
    }

    /** Splits at the commas that are in no brackets. */
    private static List<String> outermost(String list) {
        List<String> parts = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int i = 0; i < list.length(); i++) {
            switch (list.charAt(i)) {
                case '(', '<' -> depth++;
                case ')', '>' -> depth--;
                default -> {}
            }
            if (depth == 0 && list.charAt(i) == ',') {
                parts.add(list.substring(start, i));
                start = i + 1;
            }
        }
        parts.add(list.substring(start));
        return parts;
    }

    private static Map<String, String> settings(String words) {
        Map<String, String> settings = new LinkedHashMap<>();
        words(words).forEach(word -> {
            String[] parts = word.split("=", 2);
            settings.put(parts[0], parts.length > 1 ? parts[1] : "");
        });
        return settings;
    }

    private static List<Case> cases(List<String> block, int line, String file) {
        int sqlLines =
                (int) block.stream().takeWhile(text -> !text.endsWith(";")).count() + 1;
        if (sqlLines >= block.size() || !block.getLast().startsWith("!")) {
            throw new IllegalArgumentException(file + ":" + line + " needs a statement with a ; and then an outcome.");
        }
        String sql = String.join("\n", block.subList(0, sqlLines)).replaceFirst(";\\z", "");
        List<Case> cases = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (String text : block.subList(sqlLines, block.size())) {
            if (text.startsWith("!")) {
                List<String> words = words(text.substring(1));
                Outcome outcome = Outcome.valueOf(words.getFirst().toUpperCase(Locale.ROOT));
                cases.add(new Case(
                        line,
                        sql,
                        outcome,
                        Set.copyOf(words),
                        outcome == Outcome.OK ? rows(expected) : List.copyOf(expected)));
                expected.clear();
            } else {
                expected.add(text);
            }
        }
        return cases;
    }

    private static List<String> rows(List<String> table) {
        List<List<String>> cells = table.stream()
                .map(row -> Stream.of(row.split("\\|", -1)).map(String::strip).toList())
                .toList();
        return cells.stream()
                .skip(1)
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(i -> '"' + cells.getFirst().get(i) + "\":"
                                + (JSON_CELL.matcher(row.get(i)).matches() ? row.get(i) : '"' + row.get(i) + '"'))
                        .collect(Collectors.joining(",", "{", "}")))
                .toList();
    }

    private static List<String> words(String text) {
        return Stream.of(text.split(" ", -1)).filter(word -> !word.isEmpty()).toList();
    }

    private static Matcher match(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw new IllegalArgumentException("Cannot read: " + text);
        }
        return matcher;
    }
}
