package io.cellbus.sql.logical;

import java.util.List;
import org.apache.calcite.rel.RelNode;

/** A query as relational algebra, with a unique name for each column of its result. */
public record LogicalQuery(RelNode root, List<String> names, boolean explain) {}
