package io.cellbus.sql.binding;

import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.SqlLimits;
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
    private int correlated;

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

    void spendCorrelated(SqlParserPos place) {
        require(++correlated, SqlLimits.CORRELATED, "correlated subqueries", place);
    }

    private static void require(int count, int limit, String what, SqlParserPos place) {
        if (count > limit) {
            throw Refusal.at(
                    place, "The query has more than " + limit + " " + what + ", counting each use of a WITH name.");
        }
    }
}
