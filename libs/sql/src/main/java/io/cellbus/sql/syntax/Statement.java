package io.cellbus.sql.syntax;

import org.apache.calcite.sql.SqlNode;

/** A parsed query, and whether EXPLAIN stood before it. */
public record Statement(SqlNode query, boolean explain) {}
