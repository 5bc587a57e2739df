package io.cellbus.sql.algebra;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.scalar.Types;
import java.util.List;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads a stream: its declared columns, and then what every message has. */
public final class StreamScan extends AbstractRelNode {
    /** Its name cannot be written in SQL. */
    public static final SourceColumn PAYLOAD_TEXT = part("", Term.Part.PAYLOAD_TEXT);

    public static final SourceColumn PAYLOAD = column("payload", Term.Type.JSON)
            .setTerm(Term.newBuilder().setPath(Term.Path.getDefaultInstance()))
            .build();

    private static final String HEADERS_TYPE = "MAP<VARCHAR, VARCHAR>";
    private static final SourceColumn PUBLISH_TIME =
            metadata("_publish_time", SourceColumn.Metadata.PUBLISH_TIME, Term.Type.TIMESTAMP);
    private static final List<SourceColumn> OF_EVERY_MESSAGE = List.of(
            part("_key", Term.Part.KEY),
            part("_subject", Term.Part.SUBJECT),
            part("_id", Term.Part.ID),
            headers("_headers"),
            metadata("_partition", SourceColumn.Metadata.PARTITION, Term.Type.INTEGER),
            metadata("_offset", SourceColumn.Metadata.OFFSET, Term.Type.INTEGER),
            PUBLISH_TIME,
            part("key", Term.Part.KEY),
            part("subject", Term.Part.SUBJECT),
            headers("headers"),
            PAYLOAD,
            PAYLOAD_TEXT);

    private final StreamSource stream;
    private final List<SourceColumn> columns;
    private final SqlParserPos place;

    public StreamScan(RelOptCluster cluster, StreamSource stream, SqlParserPos place) {
        super(cluster, cluster.traitSet());
        this.stream = stream;
        this.columns = ImmutableList.copyOf(Iterables.concat(stream.getColumnsList(), OF_EVERY_MESSAGE));
        this.place = place;
    }

    /** The definition. */
    public StreamSource stream() {
        return stream;
    }

    /** One for each field. A declared one may have the name of a later one. */
    public List<SourceColumn> columns() {
        return columns;
    }

    /** As it was declared, so it need not be a TIMESTAMP. */
    public SourceColumn eventTime() {
        return stream.hasEventTime() ? stream.getColumns(stream.getEventTime()) : PUBLISH_TIME;
    }

    public SqlParserPos place() {
        return place;
    }

    @Override
    protected RelDataType deriveRowType() {
        Types types = (Types) getCluster().getTypeFactory();
        RelDataTypeFactory.Builder row = types.builder();
        for (SourceColumn column : columns) {
            row.add(
                    column.getName().isEmpty() ? "payload_text" : column.getName(),
                    types.of(column.getType().getType()));
        }
        return row.uniquify().build();
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return writer.item("stream", stream.getStream());
    }

    private static SourceColumn part(String name, Term.Part part) {
        return column(name, Term.Type.TEXT)
                .setTerm(Term.newBuilder().setPart(part))
                .build();
    }

    private static SourceColumn headers(String name) {
        return metadata(name, SourceColumn.Metadata.HEADERS, Term.Type.JSON).toBuilder()
                .setDeclaredType(HEADERS_TYPE)
                .build();
    }

    private static SourceColumn metadata(String name, SourceColumn.Metadata metadata, Term.Type type) {
        return column(name, type).setMetadata(metadata).build();
    }

    private static SourceColumn.Builder column(String name, Term.Type type) {
        return SourceColumn.newBuilder()
                .setName(name)
                .setType(Term.Cast.newBuilder().setType(type));
    }
}
