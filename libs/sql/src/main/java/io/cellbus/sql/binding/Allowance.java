package io.cellbus.sql.binding;

import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.SqlLimits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Bounds a query as it is when written out, with a copy of each WITH query and alias wherever it is named. */
final class Allowance {
    /** In the units of {@link Normalizer}: about a character each, and 16 for a term. */
    private static final int SIZE = 16 * SqlLimits.CHARACTERS;

    private static final int COLUMN_SIZE = 16;

    private int size;
    private int relations;
    private int joins;
    private int operations;

    void spendSize(int more, SqlParserPos place) {
        size += more;
        if (size > SIZE) {
            throw Refusal.at(place, "The query has too many columns and values once its WITH names are written out.");
        }
    }

    void spendColumns(int count, SqlParserPos place) {
        spendSize(COLUMN_SIZE * count, place);
    }

    void spendRelation(SqlParserPos place) {
        require(++relations, SqlLimits.RELATIONS, "SELECTs, streams and windows", place);
    }

    void spendJoin(SqlParserPos place) {
        require(++joins, SqlLimits.JOINS, "joins and subqueries", place);
    }

    void spendOperation(SqlParserPos place) {
        require(++operations, SqlLimits.OPERATIONS, "operations", place);
    }

    /** A correlated subquery reads the outer rows again, and Calcite's rules walk each copy. */
    static void requireFewSteps(RelNode root, SqlParserPos place) {
        Deque<RelNode> pending = new ArrayDeque<>(List.of(root));
        for (int steps = 1; !pending.isEmpty(); steps++) {
            require(steps, SqlLimits.STEPS, "steps in its plan", place);
            pending.addAll(pending.pop().getInputs());
        }
    }

    private static void require(int count, int limit, String what, SqlParserPos place) {
        if (count > limit) {
            throw Refusal.at(
                    place, "The query has more than " + limit + " " + what + ", counting each use of a WITH name.");
        }
    }
}
