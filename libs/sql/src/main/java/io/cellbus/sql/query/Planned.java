package io.cellbus.sql.query;

import io.cellbus.api.stored.Plan;

/** A query's plan, and whether EXPLAIN stood before the query. */
public record Planned(Plan plan, boolean explain) {}
