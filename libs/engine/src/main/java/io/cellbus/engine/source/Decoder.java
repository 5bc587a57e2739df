package io.cellbus.engine.source;

import io.cellbus.api.Reason;
import io.cellbus.api.batch.Field;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.expr.Faults;
import io.cellbus.expr.MessageRows;
import io.cellbus.expr.Projection;
import io.cellbus.expr.json.FieldScanner;
import io.cellbus.expr.json.FieldTree;
import io.cellbus.expr.json.JsonWriter;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a source's columns from messages, in one pass over each payload. Immutable. */
public final class Decoder {
    private static final int ABSENT = -1;
    private static final byte[] NO_HEADERS = {'{', '}'};

    private final StreamSource source;
    private final boolean timed;
    private final FieldTree fields = new FieldTree();

    /** For each column, its payload field, or {@link #ABSENT}. */
    private final int[] fieldOf;

    /** The columns that take a term besides a payload field, in the order of {@link #terms}. */
    private final List<Integer> termColumns = new ArrayList<>();

    private final Projection terms;
    private final @Nullable Fit[] fits;

    public Decoder(StreamSource source, boolean bounded) {
        this.source = source;
        this.timed = source.hasEventTime() && !bounded;
        this.fieldOf = new int[source.getColumnsCount()];
        this.fits = new Fit[fieldOf.length];
        List<Expression> expressions = new ArrayList<>();
        for (int i = 0; i < fieldOf.length; i++) {
            SourceColumn column = source.getColumns(i);
            Term term = column.getMetadata() == SourceColumn.Metadata.KEY_BYTES
                    ? Term.newBuilder().setPart(Term.Part.KEY).build()
                    : column.getTerm();
            boolean isField = term.hasPath() && term.getArgumentsCount() == 0;
            fieldOf[i] = isField ? fields.add(term.getPath()) : ABSENT;
            if (!isField && term.getKindCase() != Term.KindCase.KIND_NOT_SET) {
                termColumns.add(i);
                expressions.add(ExpressionTrees.of(term));
            }
            fits[i] = column.hasTerm() ? new Fit(column, ExpressionTrees.typeOf(term)) : null;
        }
        this.terms = Projection.of(expressions);
    }

    public Chunk decode(Span span) {
        Column[] columns = Emitter.newColumns(fieldOf.length, span.size());
        Chunk chunk = new Chunk(source, span, columns);
        readFields(span.messages, columns);
        if (!termColumns.isEmpty()) {
            List<Column> results = termColumns.stream().map(i -> columns[i]).toList();
            terms.evaluate(span.messages, RowBatch.allRows(), span.size(), results, new Faults());
        }
        for (int i = 0; i < columns.length; i++) {
            Fit fit = fits[i];
            if (fit != null) {
                fit.apply(columns[i], span.size(), chunk::rejectAsUndecodable);
            } else {
                readMetadata(source.getColumns(i).getMetadata(), span, columns[i]);
            }
        }
        if (timed) {
            chunk.readTimes();
        }
        chunk.select();
        return chunk;
    }

    private void readFields(MessageRows messages, Column[] columns) {
        if (fields.size() == 0) {
            return;
        }
        Column[] read = new Column[fields.size()];
        for (int i = 0; i < columns.length; i++) {
            if (fieldOf[i] != ABSENT) {
                read[fieldOf[i]] = columns[i];
            }
        }
        FieldScanner scanner = new FieldScanner(fields, read);
        for (int row = 0; row < messages.size(); row++) {
            messages.scan(row, scanner);
        }
        for (int i = 0; i < columns.length; i++) {
            if (fieldOf[i] != ABSENT && read[fieldOf[i]] != columns[i]) {
                columns[i].copy(read[fieldOf[i]], RowBatch.allRows(), messages.size());
            }
        }
    }

    private static void readMetadata(SourceColumn.Metadata metadata, Span span, Column out) {
        for (int row = 0; row < span.size(); row++) {
            switch (metadata) {
                case PARTITION -> out.setLong(row, span.partition);
                case OFFSET -> out.setLong(row, span.offsets[row]);
                case PUBLISH_TIME -> out.setLong(row, span.publishTimes[row]);
                case TOMBSTONE -> out.setBoolean(row, span.messages.isTombstone(row));
                case HEADERS -> readHeaders(span.messages, row, out);
                case KEY_BYTES -> {
                    return;
                }
                case METADATA_UNSPECIFIED, UNRECOGNIZED ->
                    throw Reason.INVALID_ARGUMENT.because("The plan reads a column that this version does not know.");
            }
        }
    }

    private static void readHeaders(MessageRows messages, int row, Column out) {
        if (!messages.has(row, Field.HEADERS)) {
            out.setSlice(row, Kind.OBJECT, NO_HEADERS, 0, NO_HEADERS.length);
            return;
        }
        JsonWriter json = new JsonWriter(64);
        json.put('{');
        messages.message(row).headers().forEach((name, value) -> {
            if (json.size() > 1) {
                json.put(',');
            }
            json.text(name);
            json.put(':');
            json.text(value);
        });
        json.put('}');
        out.setSlice(row, Kind.OBJECT, json.array(), 0, json.size());
    }
}
