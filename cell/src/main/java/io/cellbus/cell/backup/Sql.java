package io.cellbus.cell.backup;

import io.cellbus.cell.database.Login;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** One connection, which commits only when told to. For one thread at a time. */
final class Sql implements AutoCloseable {
    private final Connection connection;

    interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    Sql(Login login) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("user", login.user());
        properties.setProperty("password", login.password());
        properties.setProperty("ApplicationName", "cellbus backup");
        properties.setProperty("tcpKeepAlive", "true");
        Connection opened = new Driver().connect(login.jdbcUrl(), properties);
        if (opened == null) {
            throw new SQLException("its URL must look like postgresql://HOST:PORT/messages");
        }
        connection = opened;
        connection.setAutoCommit(false);
    }

    static IOException failure(Login login, SQLException cause) {
        return new IOException("Cannot use the database " + login + ": " + cause.getMessage(), cause);
    }

    static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    static String quote(String schema, String name) {
        return quote(schema) + "." + quote(name);
    }

    /** For a transaction that takes as long as there is data, whatever the server's defaults. It takes no snapshot. */
    void liftTimeouts() throws SQLException {
        execute("SET LOCAL statement_timeout = 0");
        execute("SET LOCAL idle_in_transaction_session_timeout = 0");
    }

    /** Returns how many rows it changed. */
    int execute(String statement, Object... parameters) throws SQLException {
        try (PreparedStatement prepared = prepare(statement, parameters)) {
            prepared.execute();
            return prepared.getUpdateCount();
        }
    }

    <T> List<T> query(String query, RowReader<T> reader, Object... parameters) throws SQLException {
        try (PreparedStatement prepared = prepare(query, parameters);
                ResultSet row = prepared.executeQuery()) {
            List<T> rows = new ArrayList<>();
            while (row.next()) {
                rows.add(reader.read(row));
            }
            return rows;
        }
    }

    List<String> texts(String query, Object... parameters) throws SQLException {
        return query(query, row -> row.getString(1), parameters);
    }

    CopyManager copier() throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI();
    }

    /** Returns once the commit is on stable storage. */
    void commit() throws SQLException {
        execute("SELECT set_config('synchronous_commit', 'on', true)"
                + " WHERE current_setting('synchronous_commit') IN ('off', 'local')");
        connection.commit();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private PreparedStatement prepare(String statement, Object... parameters) throws SQLException {
        PreparedStatement prepared = connection.prepareStatement(statement);
        for (int i = 0; i < parameters.length; i++) {
            prepared.setObject(i + 1, parameters[i]);
        }
        return prepared;
    }
}
