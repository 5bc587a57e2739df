package io.cellbus.cell.backup;

import com.github.luben.zstd.ZstdInputStream;
import io.cellbus.cell.backup.Manifest.Schema;
import io.cellbus.cell.backup.Manifest.Table;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Fills freshly migrated tables from a backup, in the caller's transaction. It needs only to own them. */
record TableLoader(Sql sql, Archive archive) {
    /** A statement that lifts a rule, and the one that brings it back. */
    private record Rule(String lift, String reinstate) {}

    /** Rows come in any order, and already show what their triggers did. Foreign keys are checked at the end. */
    void load(Schema schema) throws IOException, SQLException {
        List<Rule> rules = rulesOf(schema.name());
        for (Rule rule : rules) {
            sql.execute(rule.lift());
        }
        for (Table table : schema.tables()) {
            load(schema.name(), table);
        }
        for (Map.Entry<String, Long> last : schema.sequences().entrySet()) {
            sql.execute("SELECT setval(to_regclass(?), ?)", Sql.quote(schema.name(), last.getKey()), last.getValue());
        }
        for (Rule rule : rules) {
            sql.execute(rule.reinstate());
        }
        // The sessions were those of the other cell's replicas. What they held goes with them.
        sql.execute("DELETE FROM " + Sql.quote(schema.name(), "holder"));
        if (!new Layout(sql).migrations(schema.name()).equals(schema.migrations())) {
            throw new IOException("A server migrated the database during the restore. Stop it.");
        }
    }

    private void load(String schema, Table table) throws IOException, SQLException {
        String name = Sql.quote(schema, table.name());
        // Migrations put first rows into some tables.
        sql.execute("TRUNCATE " + name);
        try (InputStream rows = new ZstdInputStream(Files.newInputStream(archive.verified(table.file())))) {
            sql.copier()
                    .copyIn(
                            "COPY " + name + " (" + Layout.columnList(table.columns()) + ") FROM STDIN (FORMAT binary)",
                            rows);
        }
    }

    /** Those of a partitioned table carry over to its partitions. */
    private List<Rule> rulesOf(String schema) throws SQLException {
        return sql.query(
                """
                SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
                       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
                FROM pg_constraint WHERE connamespace = to_regnamespace(?) AND contype = 'f' AND conparentid = 0
                UNION ALL
                SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
                       format('ALTER TABLE %s ENABLE TRIGGER %I', tgrelid::regclass, tgname)
                FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid
                WHERE relnamespace = to_regnamespace(?) AND NOT tgisinternal AND tgenabled = 'O'
                """, row -> new Rule(row.getString(1), row.getString(2)), Sql.quote(schema), Sql.quote(schema));
    }
}
