package io.cellbus.sql.cases;

import com.google.common.base.Splitter;
import com.google.common.collect.Comparators;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A file of sqllogictest's random suites: three small tables of integers, and queries with their results. */
record LogicScript(List<CaseFile.Input> tables, List<LogicScript.Question> questions) {
    private static final Pattern INSERT = Pattern.compile("INSERT INTO (\\w+) VALUES\\((\\d+),(\\d+),(\\d+)\\)");
    private static final List<CaseFile.Column> COLUMNS = Stream.of("col0", "col1", "col2")
            .map(name -> new CaseFile.Column(name, "INTEGER", ""))
            .toList();

    /** The result is the values of the sorted rows, or one line with their number and hash. */
    record Question(String sql, List<String> result) {
        @SuppressWarnings("deprecation") // The files hold MD5.
        boolean isAnsweredBy(List<List<String>> rows) {
            List<String> values = rows.stream()
                    .sorted(Comparators.lexicographical(Comparator.<String>naturalOrder()))
                    .flatMap(List::stream)
                    .toList();
            String lines = values.stream().map(value -> value + "\n").collect(Collectors.joining());
            return values.equals(result)
                    || List.of(values.size() + " values hashing to "
                                    + Hashing.md5().hashString(lines, StandardCharsets.UTF_8))
                            .equals(result);
        }
    }

    /** Leaves out the queries that are only for one database. */
    static LogicScript read(String resource) throws IOException {
        Map<String, List<CaseFile.Sent>> rows = new TreeMap<>();
        List<Question> questions = new ArrayList<>();
        String text = Resources.toString(Resources.getResource(resource), StandardCharsets.UTF_8)
                .replace("\r", "");
        for (String record : Splitter.on("\n\n").split(text)) {
            List<String> lines = record.lines()
                    .dropWhile(line -> line.isEmpty() || line.startsWith("skipif"))
                    .toList();
            if (lines.size() > 1 && lines.getFirst().startsWith("query")) {
                questions.add(new Question(lines.get(1), lines.stream().skip(3).toList()));
            } else if (lines.size() > 1 && lines.getFirst().startsWith("statement")) {
                Matcher insert = INSERT.matcher(lines.get(1));
                if (insert.matches()) {
                    rows.computeIfAbsent(insert.group(1), _ -> new ArrayList<>())
                            .add(new CaseFile.Sent(
                                    Map.of(), insert.replaceFirst("{\"col0\":$2,\"col1\":$3,\"col2\":$4}")));
                }
            }
        }
        return new LogicScript(
                rows.entrySet().stream()
                        .map(table -> new CaseFile.Input(table.getKey(), COLUMNS, Map.of(), table.getValue()))
                        .toList(),
                questions);
    }
}
