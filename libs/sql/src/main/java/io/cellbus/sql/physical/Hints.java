package io.cellbus.sql.physical;

/** The parts that several refusals share. */
final class Hints {
    private Hints() {}

    static String updatingInput(String what) {
        return what
                + " cannot run continuously over rows that are updated, as are those of a table, an unwindowed GROUP BY,"
                + " a top-N or an outer join with no time bound. Apply it before that step, or run the query once.";
    }

    static String eventTimes(Sources sources) {
        return sources.eventTimes()
                + " It stops being one when it is computed on, aggregated, or joined with no time bound.";
    }
}
