package io.cellbus.e2e.tiering;

import static io.cellbus.e2e.fixture.Eventually.await;

import io.cellbus.e2e.fixture.Deployment;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;

/** Stops the service's statements at a chosen point, with a trigger that waits for a lock. */
public final class Barrier implements AutoCloseable {
    private static final String WAITING = "FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";

    private static final AtomicInteger MADE = new AtomicInteger();

    private final int number = MADE.incrementAndGet();
    private final Connection holder;

    /** Each is a trigger's definition, from its timing to its condition. */
    public Barrier(Deployment deployment, String... triggers) throws SQLException {
        holder = deployment.connect();
        HurriedService.query(holder, """
                SELECT pg_advisory_lock(1);
                CREATE FUNCTION barrier_%d() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$
                BEGIN
                    PERFORM pg_advisory_xact_lock_shared(1);
                    RETURN coalesce(NEW, OLD);
                END $$
                """.formatted(number));
        for (String trigger : triggers) {
            HurriedService.query(
                    holder,
                    "CREATE TRIGGER barrier_%d %s EXECUTE FUNCTION public.barrier_%1$d()".formatted(number, trigger));
        }
    }

    public void awaitArrival() {
        await("a statement at the barrier")
                .until(() ->
                        !HurriedService.query(holder, "SELECT pid " + WAITING).isEmpty());
    }

    /** Rolls back the statements that wait. */
    public void turnAway() {
        HurriedService.query(holder, "SELECT pg_terminate_backend(pid, 10000) " + WAITING);
    }

    @Override
    public void close() throws SQLException {
        try (holder) {
            HurriedService.query(holder, "SELECT pg_advisory_unlock(1)");
            // Dropping the triggers could deadlock with a worker, which replacing their function cannot.
            HurriedService.query(holder, """
                    CREATE OR REPLACE FUNCTION barrier_%d() RETURNS trigger LANGUAGE plpgsql AS
                    'BEGIN RETURN coalesce(NEW, OLD); END'
                    """.formatted(number));
        }
    }
}
