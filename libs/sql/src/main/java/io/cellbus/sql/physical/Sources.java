package io.cellbus.sql.physical;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.cellbus.api.stored.LatestNode;
import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.ScanNode;
import io.cellbus.api.stored.SourceColumn;
import io.cellbus.api.stored.SourceColumn.Metadata;
import io.cellbus.api.stored.StreamSource;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.ExpressionTrees;
import io.cellbus.sql.FieldsRead;
import io.cellbus.sql.algebra.StreamScan;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.shape.ShapeParser;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;

/** One source for each stream, however often the query names it. */
final class Sources {
    private static final SourceColumn KEY_BYTES = metadata("_key_bytes", Metadata.KEY_BYTES, Term.Type.TEXT);
    private static final SourceColumn TOMBSTONE = metadata("_tombstone", Metadata.TOMBSTONE, Term.Type.BOOLEAN);

    /** Every source starts with these columns. */
    static final int TIME_COLUMN = 0;

    private static final int KEY_COLUMN = 1;
    private static final int TOMBSTONE_COLUMN = 2;
    private static final int FIRST_VISIBLE_COLUMN = 3;

    private final Draft draft;
    private final Map<String, Source> sources = new LinkedHashMap<>();

    private final Map<String, Shape> shapes = new HashMap<>();

    record Source(int number, StreamSource definition, SourceColumn declaredTime, List<SourceColumn> columns) {}

    Sources(Draft draft) {
        this.draft = draft;
    }

    Source get(int number) {
        return List.copyOf(sources.values()).get(number);
    }

    Relation scan(StreamScan scan) {
        int number = sources.size();
        Source source = sources.computeIfAbsent(
                scan.stream().getStream(), _ -> new Source(number, scan.stream(), scan.eventTime(), columnsOf(scan)));
        List<Term.Type> types = source.columns().stream()
                .map(column -> column.getType().getType())
                .toList();
        Step step = source.definition().getTable() ? table(source, types) : stream(source, types);
        // Columns that differ only in name are read once.
        return step.select(IntStream.range(FIRST_VISIBLE_COLUMN, types.size())
                .map(column -> Lists.transform(source.columns(), Sources::unnamed)
                        .indexOf(unnamed(source.columns().get(column)))));
    }

    private static List<SourceColumn> columnsOf(StreamScan scan) {
        SourceColumn declared = scan.eventTime();
        SourceColumn time = declared.getType().getType() == Term.Type.TIMESTAMP
                ? declared
                : declared.toBuilder()
                        .setType(type(Term.Type.TIMESTAMP))
                        .setDeclaredType("TIMESTAMP")
                        .build();
        return Stream.concat(Stream.of(time, KEY_BYTES, TOMBSTONE), scan.columns().stream())
                .toList();
    }

    private static SourceColumn unnamed(SourceColumn column) {
        return column.toBuilder().clearName().build();
    }

    /** A column that gives the same as a term over this one, if the term only picks out a field or a header. */
    Optional<SourceColumn> within(SourceColumn column, Term term) {
        if (term.hasCast() && term.getArguments(0).hasPath() && column.getTerm().hasPath()) {
            // A part that is read as it was declared must fit, as a column must.
            return within(column, term.getArguments(0))
                    .flatMap(json -> declaredAt(column, term.getArguments(0).getPath())
                            .filter(type -> Types.castTo(type).equals(term.getCast()))
                            .map(type -> json.toBuilder()
                                    .setType(term.getCast())
                                    .setDeclaredType(type.getSqlTypeName().name())
                                    .build()));
        }
        SourceColumn.Builder part = SourceColumn.newBuilder();
        if (term.hasPath()
                && term.getArguments(0).hasInput()
                && column.getTerm().hasPath()) {
            // Below a declared ROW or ARRAY, a value of another kind still makes the message undecodable.
            boolean shaped =
                    !column.getDeclaredType().isEmpty() && !Ascii.equalsIgnoreCase(column.getDeclaredType(), "JSON");
            part.setTerm(column.getTerm().toBuilder().mergePath(term.getPath()))
                    .setType(type(Term.Type.JSON))
                    .setDeclaredType(shaped ? "JSON" : "");
        } else if (column.getMetadata() == Metadata.HEADERS
                && term.getCast().equals(type(Term.Type.TEXT))
                && isExactField(term.getArguments(0))) {
            part.setType(term.getCast())
                    .getTermBuilder()
                    .setHeader(term.getArguments(0).getPath().getSteps(0).getExactName());
        } else {
            return Optional.empty();
        }
        return Optional.of(
                part.setName(FieldsRead.by(ExpressionTrees.of(part.getTerm())).getFirst())
                        .build());
    }

    private Optional<RelDataType> declaredAt(SourceColumn column, Term.Path path) {
        Optional<Shape> shape = Optional.of(column.getDeclaredType())
                .filter(declared -> !declared.isEmpty())
                .map(declared -> shapes.computeIfAbsent(declared, _ -> ShapeParser.parse(declared, new Types())));
        for (Term.Step step : path.getStepsList()) {
            shape = shape.flatMap(whole -> switch (whole) {
                case Shape.RowOf row ->
                    row.member(step.hasExactName() ? step.getExactName() : step.getName())
                            .map(Shape.Member::shape);
                case Shape.ArrayOf array -> Optional.of(array.element());
                case Shape.MapOf map -> Optional.of(map.value());
                case Shape.Plain _ -> Optional.empty();
            });
        }
        return shape.map(Shape::type);
    }

    private static boolean isExactField(Term term) {
        return term.getPath().getStepsCount() == 1
                && term.getPath().getSteps(0).hasExactName()
                && term.getArguments(0).hasInput();
    }

    private Step stream(Source source, List<Term.Type> types) {
        Map<Integer, TimeRole> times = new HashMap<>();
        columnsWhere(source, column -> readsAlike(column, source.declaredTime()) && keepsTime(column.getType()))
                .forEach(column -> times.put(column, TimeRole.eventTime(TIME_COLUMN)));
        Set<Integer> place = columnsWhere(
                        source,
                        column -> column.getMetadata() == Metadata.PARTITION || column.getMetadata() == Metadata.OFFSET)
                .collect(Collectors.toSet());
        return messages(
                source,
                new Facts(
                        types,
                        times,
                        place.size() == 2 ? List.of(place) : List.of(),
                        false,
                        Set.of(Facts.Origin.STREAM)));
    }

    private Step table(Source source, List<Term.Type> types) {
        List<Set<Integer>> keys = columnsWhere(
                        source,
                        column -> column.getTerm().getPart() == Term.Part.KEY
                                && column.getType().equals(type(Term.Type.TEXT)))
                .map(Set::of)
                .toList();
        Facts facts = new Facts(types, Map.of(), List.of(), false, Set.of(Facts.Origin.TABLE));
        LatestNode.Builder latest = LatestNode.newBuilder().setKey(KEY_COLUMN).setTombstone(TOMBSTONE_COLUMN);
        return draft.add(
                PlanNode.newBuilder().setLatest(latest),
                List.of(messages(source, facts).columns(types.size())),
                facts.withKeys(keys).withUpdating(true));
    }

    private Step messages(Source source, Facts facts) {
        return draft.add(
                PlanNode.newBuilder().setScan(ScanNode.newBuilder().setSource(source.number())), List.of(), facts);
    }

    /** For a refusal: the columns that would do where an event time is wanted. */
    String eventTimes() {
        return sources.values().stream()
                .filter(source -> !source.definition().getTable())
                .map(source -> " The event time of " + source.definition().getStream() + " is "
                        + source.declaredTime().getName() + ".")
                .collect(Collectors.joining());
    }

    private static Stream<Integer> columnsWhere(Source source, Predicate<SourceColumn> test) {
        return IntStream.range(0, source.columns().size())
                .filter(column -> test.test(source.columns().get(column)))
                .boxed();
    }

    private static boolean readsAlike(SourceColumn one, SourceColumn other) {
        return one.getTerm().equals(other.getTerm()) && one.getMetadata() == other.getMetadata();
    }

    /** Whether a time that is read as this type is still the same instant. */
    private static boolean keepsTime(Term.Cast type) {
        return switch (type.getType()) {
            case TIMESTAMP, INTEGER, TEXT, JSON -> true;
            default -> false;
        };
    }

    private static SourceColumn metadata(String name, Metadata metadata, Term.Type type) {
        return SourceColumn.newBuilder()
                .setName(name)
                .setMetadata(metadata)
                .setType(type(type))
                .build();
    }

    private static Term.Cast type(Term.Type type) {
        return Term.Cast.newBuilder().setType(type).build();
    }
}
