package io.cellbus.cell.backup;

import io.cellbus.cell.backup.Manifest.Migration;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What the services have in a database, as its catalog tells. A new service or table needs no code here. */
record Layout(Sql sql) {
    /** These describe backups, or the schema itself. The current key may not be among those restored. */
    private static final Set<String> LEFT_OUT = Set.of("backup_pin", "secret_key", "flyway_schema_history");

    /** A service's schema has the platform's tables, which tell it from others in the same database. */
    List<String> schemas() throws SQLException {
        return sql.texts("""
                SELECT schemaname FROM pg_tables
                WHERE tablename IN ('flyway_schema_history', 'resource', 'holder', 'journal')
                GROUP BY 1 HAVING count(*) = 4 ORDER BY 1
                """);
    }

    /** Those that have a table or a view of this name, quoted and qualified with it. */
    List<String> inEachSchema(String relation) throws SQLException {
        return sql.texts(
                "SELECT format('%I.%I', s, ?) FROM unnest(?) s WHERE to_regclass(format('%I.%I', s, ?)) IS NOT NULL",
                relation, schemas().toArray(String[]::new), relation);
    }

    /** A partitioned table stands for its partitions. */
    List<String> tables(String schema) throws SQLException {
        return sql.texts("""
                        SELECT relname FROM pg_class
                        WHERE relnamespace = to_regnamespace(?) AND relkind IN ('r', 'p') AND NOT relispartition
                        ORDER BY 1
                        """, Sql.quote(schema)).stream()
                .filter(table -> !LEFT_OUT.contains(table))
                .toList();
    }

    List<String> storedColumns(String schema, String table) throws SQLException {
        return sql.texts("""
                SELECT attname FROM pg_attribute
                WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
                ORDER BY attnum
                """, Sql.quote(schema, table));
    }

    Map<String, Long> sequences(String schema) throws SQLException {
        return sql
                .query(
                        "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = ? AND last_value IS NOT NULL",
                        row -> Map.entry(row.getString(1), row.getLong(2)),
                        schema)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    List<Migration> migrations(String schema) throws SQLException {
        return sql.query(
                "SELECT version, checksum FROM " + Sql.quote(schema, "flyway_schema_history")
                        + " WHERE version IS NOT NULL AND success ORDER BY installed_rank",
                row -> new Migration(row.getString(1), row.getInt(2)));
    }

    static String columnList(List<String> columns) {
        return columns.stream().map(Sql::quote).collect(Collectors.joining(", "));
    }
}
