package io.cellbus.bench.load;

import io.cellbus.bench.driver.Party;

/** A kind of work, written once for all products. It may carry state from one run to the next. */
public interface Load<P extends Party> {
    /** Does the work once. This or {@link #finish} fails unless what was published comes back. */
    Run run(P party, Budget budget) throws Exception;

    /** Called after the last run, for what the runs shared. */
    default void finish() throws Exception {}
}
