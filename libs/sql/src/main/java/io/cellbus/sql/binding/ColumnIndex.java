package io.cellbus.sql.binding;

import com.google.common.collect.Iterables;
import io.cellbus.api.CellbusException;
import io.cellbus.sql.scalar.Vocabulary;
import io.cellbus.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlIdentifier;
import org.jspecify.annotations.Nullable;

/** Finds the column that a dotted name begins with. Streams and columns may have dots in their own names. */
final class ColumnIndex {
    private static final int LISTED = 20;

    /** The rest of the name steps into the column. */
    record Found(NamedColumn column, List<String> steps) {}

    private final List<NamedColumn> columns;
    private final Map<String, List<NamedColumn>> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    ColumnIndex(List<NamedColumn> columns) {
        this.columns = columns;
        columns.forEach(column ->
                byName.computeIfAbsent(column.name(), _ -> new ArrayList<>()).add(column));
    }

    @Nullable
    Found find(SqlIdentifier name) {
        List<String> parts = name.names;
        for (int start = parts.size() - 1; start >= 0; start--) {
            String qualifier = start == 0 ? null : String.join(".", parts.subList(0, start));
            for (int end = parts.size(); end > start; end--) {
                NamedColumn column = only(qualifier, String.join(".", parts.subList(start, end)), name);
                if (column != null) {
                    return new Found(column, parts.subList(end, parts.size()));
                }
            }
        }
        return null;
    }

    /** What qualifier.* stands for. */
    List<NamedColumn> qualifiedBy(String qualifier) {
        return columns.stream()
                .filter(column ->
                        column.access() != NamedColumn.Access.HIDDEN && qualifier.equalsIgnoreCase(column.qualifier()))
                .toList();
    }

    /** The payload's text has no name of its own. */
    String nameAt(int index) {
        return columns.stream()
                .filter(column -> column.index() == index && !column.name().isEmpty())
                .map(NamedColumn::name)
                .findFirst()
                .orElse("payload");
    }

    CellbusException unknown(SqlIdentifier name) {
        String written = Refusal.excerpt(Names.of(name));
        if (name.isSimple() && !name.isComponentQuoted(0) && Vocabulary.isChanging(written.toUpperCase(Locale.ROOT))) {
            return Refusal.at(name.getParserPosition(), Vocabulary.whyNotChanging(written.toUpperCase(Locale.ROOT)));
        }
        List<String> known = columns.stream()
                .filter(column -> column.access() != NamedColumn.Access.HIDDEN)
                .map(column -> Refusal.excerpt(
                        name.isSimple() || column.qualifier() == null
                                ? column.name()
                                : column.qualifier() + "." + column.name()))
                .distinct()
                .toList();
        String listed = String.join(", ", Iterables.limit(known, LISTED)) + (known.size() > LISTED ? " and more" : "");
        return Refusal.at(
                name.getParserPosition(),
                "Unknown column " + written + "."
                        + (name.isSimple() && name.isComponentQuoted(0) ? " Text goes in single quotes." : "")
                        + (known.isEmpty() ? "" : " The columns are " + listed + "."));
    }

    private @Nullable NamedColumn only(@Nullable String qualifier, String name, SqlIdentifier written) {
        List<NamedColumn> matches = byName.getOrDefault(name, List.of()).stream()
                .filter(column -> qualifier == null
                        ? column.access() != NamedColumn.Access.QUALIFIED
                        : qualifier.equalsIgnoreCase(column.qualifier()))
                .toList();
        matches = preferring(matches, column -> column.access() != NamedColumn.Access.HIDDEN);
        if (matches.stream().map(NamedColumn::qualifier).distinct().count() == 1) {
            matches = preferring(matches, column -> column.name().equals(name));
        }
        if (matches.size() > 1) {
            String owner = matches.getFirst().qualifier();
            throw Refusal.at(
                    written.getParserPosition(),
                    "More than one column is named " + Refusal.excerpt(name) + "."
                            + (qualifier == null && owner != null
                                    ? " Say which, as in " + Refusal.excerpt(owner + "." + name) + "."
                                    : ""));
        }
        return matches.isEmpty() ? null : matches.getFirst();
    }

    private static List<NamedColumn> preferring(List<NamedColumn> columns, Predicate<NamedColumn> better) {
        List<NamedColumn> best = columns.stream().filter(better).toList();
        return best.isEmpty() ? columns : best;
    }
}
