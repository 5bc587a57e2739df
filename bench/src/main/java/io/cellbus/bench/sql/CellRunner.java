package io.cellbus.bench.sql;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.util.Durations;
import io.cellbus.api.v1.Query;
import io.cellbus.api.v1.SqlStream;
import io.cellbus.bench.driver.Acks;
import io.cellbus.bench.driver.CellbusDriver;
import io.cellbus.bench.driver.Driver;
import io.cellbus.bench.driver.Endpoint;
import io.cellbus.bench.driver.Party;
import io.cellbus.bench.driver.Patience;
import io.cellbus.bench.driver.Tally;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Queries in a real cell, over a backlog in a topic. The clock runs from the call that submits the SQL. */
public final class CellRunner implements SqlRunner {
    private static final Duration POLL = Duration.ofMillis(25);

    private final CellbusDriver cell;
    private final boolean adHoc;
    private int published;

    public CellRunner(Endpoint endpoint, boolean adHoc) {
        this.cell = new CellbusDriver(endpoint);
        this.adHoc = adHoc;
    }

    @Override
    public String version() {
        return Party.commit();
    }

    @Override
    public double rate(BidQuery query, int count, Tally expected) throws Exception {
        if (published != count) {
            publish(count);
        }
        return count * 1e9 / (adHoc ? nanosOnce(query, expected) : nanosIntoTopic(query, expected));
    }

    private void publish(int count) throws Exception {
        dropBids();
        cell.createTopics(List.of("bids"));
        Acks acks = new Acks();
        try (Driver.BulkSender sender = cell.jsonSender("bids", acks)) {
            for (int index = 0; index < count; index++) {
                sender.send(Bids.json(index));
            }
            sender.flush();
            acks.await(count);
        }
        cell.client()
                .putStream(SqlStream.newBuilder()
                        .setName("bids")
                        .setTopic("bids")
                        .addAllColumns(Bids.columns())
                        .setEventTime("t")
                        // It closes the last windows.
                        .setIdleTimeout(Durations.fromMillis(POLL.toMillis()))
                        .build());
        published = count;
    }

    private long nanosIntoTopic(BidQuery query, Tally expected) throws Exception {
        long start = System.nanoTime();
        cell.client()
                .putQuery(Query.newBuilder()
                        .setName("w7")
                        .setSql(query.sql)
                        .setInto("results")
                        .build());
        Patience.await("the results", POLL, () -> cell.stored("results") >= expected.count());
        long nanos = System.nanoTime() - start;
        Tally rows = new Tally(cell.stored("results"));
        cell.read("results", rows);
        rows.requireSameAs(expected);
        cell.client().deleteQuery("w7");
        cell.deleteTopics(List.of("results"));
        return nanos;
    }

    private long nanosOnce(BidQuery query, Tally expected) throws IOException {
        // One reply cannot hold millions of rows. Each column is used, so that none goes uncomputed.
        String columns = switch (query) {
            case PROJECT -> "MAX(bidder), MAX(milli_euros), MAX(ts)";
            case FILTER -> "MAX(price)";
            case TUMBLE -> "MAX(n), MAX(total)";
            case HOP -> "MAX(n)";
        };
        long start = System.nanoTime();
        String row = cell.client()
                .sql("SELECT COUNT(*) AS total_rows, MAX(auction), " + columns + " FROM (" + query.sql + ") AS q")
                .getRows(0);
        long nanos = System.nanoTime() - start;
        if (new ObjectMapper().readTree(row).path("total_rows").asLong() != expected.count()) {
            throw new IllegalStateException(query + " should give " + expected.count() + " rows, but gave " + row);
        }
        return nanos;
    }

    private void dropBids() {
        if (published > 0) {
            cell.client().deleteStream("bids");
            cell.deleteTopics(List.of("bids"));
        }
    }

    @Override
    public void close() {
        try (cell) {
            dropBids();
        }
    }
}
