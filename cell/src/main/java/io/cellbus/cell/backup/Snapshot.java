package io.cellbus.cell.backup;

import com.github.luben.zstd.ZstdOutputStream;
import io.cellbus.api.Reason;
import io.cellbus.cell.backup.Manifest.Entry;
import io.cellbus.cell.backup.Manifest.Schema;
import io.cellbus.cell.backup.Manifest.Table;
import io.cellbus.cell.database.Login;
import io.cellbus.fluxdb.sql.Database;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * All the services' tables at one instant. Its locks and its transaction end before any object is copied.
 *
 * @param objectNames a file of the objects that those rows need, one a line, in order
 */
record Snapshot(List<Schema> schemas, List<String> keys, Entry objectNames) {
    private static final int ZSTD_LEVEL = 1;

    static Snapshot take(Login login, Archive into) throws IOException, SQLException {
        try (Sql sql = new Sql(login)) {
            Layout layout = new Layout(sql);
            freeze(sql, login);
            List<Schema> schemas = new ArrayList<>();
            for (String schema : layout.schemas()) {
                List<Table> tables = new ArrayList<>();
                for (String table : layout.tables(schema)) {
                    tables.add(dump(sql, schema, table, into));
                }
                schemas.add(new Schema(schema, layout.migrations(schema), tables, layout.sequences(schema)));
            }
            Set<String> keys = new TreeSet<>();
            for (String view : layout.inEachSchema("used_key")) {
                keys.addAll(sql.texts("SELECT id FROM " + view));
            }
            return new Snapshot(schemas, List.copyOf(keys), listObjects(sql, into));
        }
    }

    /** A table that is truncated looks empty even to an older snapshot, so the locks come before the first query. */
    private static void freeze(Sql sql, Login login) throws IOException, SQLException {
        List<String> tables = allTables(sql);
        if (tables.isEmpty()) {
            throw Reason.NOT_FOUND.because("The database " + login + " holds no cell.");
        }
        if (!sql.texts("SELECT 1 FROM pg_namespace WHERE nspname = ?", Database.RESTORE_SCHEMA)
                .isEmpty()) {
            throw Reason.WRONG_STATE.because(Database.UNFINISHED_RESTORE);
        }
        sql.commit();
        sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
        sql.liftTimeouts();
        sql.execute("LOCK TABLE " + String.join(", ", tables) + " IN ACCESS SHARE MODE");
        if (!allTables(sql).equals(tables)) {
            throw new IOException("A service was migrating its schema as the backup began. Run it again.");
        }
    }

    private static List<String> allTables(Sql sql) throws SQLException {
        Layout layout = new Layout(sql);
        List<String> tables = new ArrayList<>();
        for (String schema : layout.schemas()) {
            layout.tables(schema).forEach(table -> tables.add(Sql.quote(schema, table)));
        }
        return tables;
    }

    private static Table dump(Sql sql, String schema, String table, Archive into) throws IOException, SQLException {
        List<String> columns = new Layout(sql).storedColumns(schema, table);
        String copy = "COPY (SELECT " + Layout.columnList(columns) + " FROM " + Sql.quote(schema, table)
                + ") TO STDOUT (FORMAT binary)";
        Entry file = into.write("tables/" + schema + "." + table + ".zst", out -> {
            try (OutputStream packed = new BufferedOutputStream(new ZstdOutputStream(out, ZSTD_LEVEL))) {
                sql.copier().copyOut(copy, packed);
            }
        });
        return new Table(table, columns, file);
    }

    private static Entry listObjects(Sql sql, Archive into) throws IOException, SQLException {
        StringBuilder names = new StringBuilder("SELECT ''::text AS name WHERE false");
        for (String view : new Layout(sql).inEachSchema("live_object")) {
            names.append(" UNION SELECT name FROM ").append(view);
        }
        String copy = "COPY (SELECT name FROM (" + names + ") live ORDER BY name COLLATE \"C\") TO STDOUT";
        return into.write("objects.wanted", out -> sql.copier().copyOut(copy, out));
    }
}
