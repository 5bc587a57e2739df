package io.cellbus.cell.database;

/**
 * How to reach a database.
 *
 * @param url in the form that cellbus.db.url takes
 */
public record Login(String url, String user, String password) {
    public String jdbcUrl() {
        return "jdbc:" + url;
    }

    /** Leaves out the password, and the URL's parameters, which may hold one. */
    @Override
    public String toString() {
        return url.replaceAll("\\?.*", "");
    }
}
