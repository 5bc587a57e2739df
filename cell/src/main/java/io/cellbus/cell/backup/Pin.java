package io.cellbus.cell.backup;

import com.google.common.util.concurrent.Uninterruptibles;
import io.cellbus.cell.database.Login;
import io.cellbus.platform.RandomIds;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/**
 * Stops every service from deleting objects. It is renewed while it is open, so a killed backup's soon expires. One
 * that lapses cannot spoil a backup: objects never change, and a missing one fails it.
 */
final class Pin implements AutoCloseable {
    private static final int RENEWALS_PER_TERM = 6;

    private final long id = RandomIds.next();
    private final Login login;
    private final Duration term;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread renewer;

    Pin(Login login, Duration term) throws SQLException {
        this.login = login;
        this.term = term;
        holdFor(term);
        renewer = Thread.ofPlatform().daemon().name("backup-pin").start(this::keepUntilClosed);
    }

    /** It connects anew each time, to ride out a restart of the database. */
    private void holdFor(Duration time) throws SQLException {
        try (Sql sql = new Sql(login)) {
            for (String table : new Layout(sql).inEachSchema("backup_pin")) {
                sql.execute(
                        "INSERT INTO " + table + " VALUES (?, now() + ? * interval '1 millisecond')"
                                + " ON CONFLICT (id) DO UPDATE SET expires = excluded.expires",
                        id,
                        time.toMillis());
                sql.execute("DELETE FROM " + table + " WHERE expires <= now()");
            }
            sql.commit();
        }
    }

    private void keepUntilClosed() {
        boolean last;
        do {
            last = Uninterruptibles.awaitUninterruptibly(closed, term.dividedBy(RENEWALS_PER_TERM));
            try {
                holdFor(last ? Duration.ZERO : term);
            } catch (SQLException _) {
                // The next try renews it, or it expires by itself.
            }
        } while (!last);
    }

    @Override
    public void close() {
        closed.countDown();
        Uninterruptibles.joinUninterruptibly(renewer);
    }
}
