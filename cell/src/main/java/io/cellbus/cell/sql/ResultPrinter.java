package io.cellbus.cell.sql;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import io.cellbus.api.v1.ResultColumn;
import io.cellbus.api.v1.RowChange;
import io.cellbus.cell.cli.Table;
import io.cellbus.cell.cli.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows result rows as they come, in a table or as a JSON object a line. */
final class ResultPrinter {
    private static final Pattern NUMBER_TYPE = Pattern.compile("BIGINT|INT|DECIMAL|DOUBLE");

    private final List<ResultColumn> columns;
    private final boolean updating;
    private final boolean json;
    private final Table table;
    private boolean headed;

    ResultPrinter(List<ResultColumn> columns, boolean updating, boolean json) {
        int first = updating ? 2 : 0;
        this.columns = columns;
        this.updating = updating;
        this.json = json;
        this.table = new Table(
                first + columns.size(),
                i -> i >= first
                        && NUMBER_TYPE.matcher(columns.get(i - first).getType()).lookingAt());
    }

    /** The heading waits for the first rows, which set the widths. */
    String lines(List<RowChange> rows) {
        if (json) {
            return rows.stream().map(row -> json(row) + "\n").collect(Collectors.joining());
        }
        List<List<String>> lines = new ArrayList<>();
        if (!headed) {
            lines.add(line("change", "key", columns.stream().map(ResultColumn::getName)));
            headed = true;
        }
        rows.forEach(row -> lines.add(cells(row)));
        return table.lines(lines);
    }

    private String json(RowChange change) {
        // A line break can only be white space between the tokens of a nested value.
        String row = change.getRow().replace('\n', ' ').replace('\r', ' ');
        if (!updating) {
            return row;
        }
        return "{\"key\":" + new JsonPrimitive(change.getKey())
                + (change.getDeleted() ? ",\"deleted\":true}" : ",\"row\":" + row + "}");
    }

    private List<String> cells(RowChange change) {
        if (change.getDeleted()) {
            return line("delete", change.getKey(), columns.stream().map(column -> ""));
        }
        JsonObject row = JsonParser.parseString(change.getRow()).getAsJsonObject();
        return line("set", change.getKey(), columns.stream().map(column -> cell(row.get(column.getName()))));
    }

    private List<String> line(String change, String key, Stream<String> cells) {
        return Stream.concat(updating ? Stream.of(change, key) : Stream.empty(), cells)
                .map(Terminal::printable)
                .toList();
    }

    private static String cell(@Nullable JsonElement value) {
        if (value == null || value.isJsonNull()) {
            return "NULL";
        }
        return value.isJsonPrimitive() ? value.getAsString() : value.toString();
    }
}
