package io.cellbus.sql.binding;

import org.apache.calcite.sql.SqlWithItem;
import org.jspecify.annotations.Nullable;

/** What a part of a query can name besides its own FROM: the row of the query around it, and WITH names. */
record Surroundings(
        Binder binder,
        @Nullable Correlation outer,
        @Nullable View views) {
    /** A WITH query. It is bound anew for each use, in the surroundings where it was written. */
    record View(SqlWithItem item, Surroundings surroundings) {}

    Surroundings with(SqlWithItem item) {
        return new Surroundings(binder, outer, new View(item, this));
    }

    Surroundings within(Correlation correlation) {
        return new Surroundings(binder, correlation, views);
    }

    @Nullable
    View view(String name) {
        View view = views;
        while (view != null && !Names.of(view.item().name).equalsIgnoreCase(name)) {
            view = view.surroundings().views();
        }
        return view;
    }
}
