package io.cellbus.sql.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.Term;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamColumnsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int                               | INTEGER   | 32 | 0
            LONG                              | INTEGER   | 0  | 0
            Numeric( 10 , 2 )                 | DECIMAL   | 10 | 2
            DOUBLE PRECISION                  | DOUBLE    | 0  | 0
            FLOAT                             | DOUBLE    | 0  | 0
            string                            | TEXT      | 0  | 0
            CHARACTER VARYING(20)             | TEXT      | 20 | 0
            BOOL                              | BOOLEAN   | 0  | 0
            TIMESTAMP(3) WITH LOCAL TIME ZONE | TIMESTAMP | 0  | 0
            BIGINT ARRAY                      | JSON      | 0  | 0
            TEXT[]                            | JSON      | 0  | 0
            MAP<STRING, ARRAY<INT>>           | JSON      | 0  | 0
            ROW(a INT, `b c` ROW<order DATE>) | JSON      | 0  | 0
            """)
    void takesTheUsualNamesOfTypes(String written, Term.Type type, int precision, int scale) {
        SourceColumn column = StreamColumns.compile("c", written, "");

        assertThat(column.getDeclaredType()).isEqualTo(written);
        assertThat(column.getType())
                .isEqualTo(Term.Cast.newBuilder()
                        .setType(type)
                        .setPrecision(precision)
                        .setScale(scale)
                        .build());
    }

    @Test
    void findsAValueByItsNameOrItsPath() {
        assertThat(StreamColumns.compile("customer.city", "TEXT", "").getTerm())
                .isEqualTo(StreamColumns.compile("town", "TEXT", "payload.customer.city")
                        .getTerm());
        assertThat(StreamColumns.compile("region", "TEXT", "headers['x-region']")
                        .getTerm()
                        .getHeader())
                .isEqualTo("x-region");
        assertThat(StreamColumns.compile("line", "TEXT", "CAST(payload AS VARCHAR)")
                        .getTerm()
                        .getPart())
                .isEqualTo(Term.Part.PAYLOAD_TEXT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            c    | BLOB              | ''            | Column c: Line 1, column 1: The type BLOB is not supported.
            c    | ''                | ''            | should have a type here, but it ends
            c    | ARRAY<INT         | ''            | column 10: The type should have > here
            c    | MAP<INT, INT>     | ''            | column 5: The keys of a MAP are VARCHAR.
            c    | ROW<a INT, a INT> | ''            | two fields named a
            c    | DECIMAL(2, 3)     | ''            | DECIMAL(p, s) takes
            c    | INT NOT NULL      | ''            | NOT NULL is not supported
            a..b | INT               | ''            | Give it a path.
            c    | INT               | customer.id   | is written payload.customer.id
            c    | INT               | payload.a + 1 | Compute other values in a query.
            """)
    void namesWhatIsWrong(String name, String type, String path, String cause) {
        assertThatThrownBy(() -> StreamColumns.compile(name, type, path))
                .matches(failure -> CellbusException.is(failure, Reason.INVALID_ARGUMENT))
                .hasMessageContaining(cause);
    }

    @Test
    void boundsTheNestingOfAType() {
        assertThatThrownBy(() -> StreamColumns.compile("c", "ARRAY<".repeat(40_000), ""))
                .hasMessageContaining("nests more than 80 deep");
    }
}
