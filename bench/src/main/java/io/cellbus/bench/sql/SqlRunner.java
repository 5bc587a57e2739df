package io.cellbus.bench.sql;

import io.cellbus.bench.driver.Party;
import io.cellbus.bench.driver.Tally;

/** One way to run a query. */
public interface SqlRunner extends Party {
    /** Runs it over the first bids, and returns the bids a second. It fails unless the rows are the expected ones. */
    double rate(BidQuery query, int count, Tally expected) throws Exception;
}
