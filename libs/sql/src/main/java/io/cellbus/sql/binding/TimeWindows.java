package io.cellbus.sql.binding;

import io.cellbus.api.CellbusException;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Windowing;
import io.cellbus.sql.algebra.Windowed;
import io.cellbus.sql.shape.Shape;
import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.SqlLimits;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Binds TUMBLE, HOP and SESSION. */
final class TimeWindows {
    private static final List<String> ADDED = List.of("window_start", "window_end");
    private static final Map<String, String> FORMS = Map.of(
            "TUMBLE", "TUMBLE(TABLE stream, DESCRIPTOR(time), size [, offset] [, 'zone'])",
            "HOP", "HOP(TABLE stream, DESCRIPTOR(time), slide, size [, offset] [, 'zone'])",
            "SESSION", "SESSION(TABLE stream [PARTITION BY keys], DESCRIPTOR(time), gap)");

    private static final Map<String, List<String>> PARAMETERS = Map.of(
            "TUMBLE", List.of("DATA", "TIMECOL", "SIZE", "OFFSET", "ZONE"),
            "HOP", List.of("DATA", "TIMECOL", "SLIDE", "SIZE", "OFFSET", "ZONE"),
            "SESSION", List.of("DATA", "TIMECOL", "KEY", "GAP"));
    private static final Set<String> OPTIONAL = Set.of("KEY", "OFFSET", "ZONE");
    private static final String TIME = "window_time";
    private static final Pattern OLDER_SUFFIX = Pattern.compile("_(START|END|ROWTIME)$");

    private final SqlCall call;
    private final String name;
    private final Binder binder;
    private final Deque<SqlNode> arguments;
    private final Windowing.Builder windowing;

    private TimeWindows(SqlCall call, Binder binder) {
        this.call = call;
        this.name = Names.ofOperator(call);
        this.binder = binder;
        this.arguments = new ArrayDeque<>(inOrder(call.getOperandList()));
        this.windowing = Windowing.newBuilder().setKind(Windowing.Kind.valueOf(name));
    }

    static Relation bind(SqlCall call, Surroundings surroundings) {
        String name = Names.ofOperator(call);
        if (!FORMS.containsKey(name)) {
            throw Refusal.at(
                    call.getParserPosition(),
                    Refusal.excerpt(name) + " is not supported. The table functions are TUMBLE, HOP and SESSION.");
        }
        surroundings.binder().enter(call);
        return new TimeWindows(call, surroundings.binder()).bind(surroundings);
    }

    /** For one of these, or its older forms such as TUMBLE_START, that is called as a scalar function. */
    static void refuseAsValue(SqlCall call) {
        String name = Names.ofOperator(call).replace("$", "");
        String form = FORMS.get(OLDER_SUFFIX.matcher(name).replaceFirst(""));
        if (form != null) {
            throw Refusal.at(
                    call.getParserPosition(),
                    name + " is not supported here. Write FROM TABLE(" + form
                            + "), and use window_start and window_end.");
        }
    }

    /** If the name is a window_time that no column has, the window_end that it is computed from. */
    static @Nullable SqlIdentifier endBehind(SqlNode node, Scope scope) {
        if (!(node instanceof SqlIdentifier name)
                || !name.names.getLast().equalsIgnoreCase(TIME)
                || scope.names().find(name) != null) {
            return null;
        }
        SqlIdentifier end = name.setName(name.names.size() - 1, ADDED.getLast());
        return scope.names().find(end) == null ? null : end;
    }

    static SqlNode lastMillisecond(SqlIdentifier windowEnd) {
        SqlParserPos place = windowEnd.getParserPosition();
        SqlIntervalQualifier seconds = new SqlIntervalQualifier(TimeUnit.SECOND, null, place);
        return SqlStdOperatorTable.MINUS.createCall(
                place, windowEnd, SqlLiteral.createInterval(1, "0.001", seconds, place));
    }

    /** The arguments in their order, whether they are all named or none is. */
    private List<SqlNode> inOrder(List<SqlNode> written) {
        if (written.stream().noneMatch(argument -> argument.getKind() == SqlKind.ARGUMENT_ASSIGNMENT)) {
            return written;
        }
        List<String> parameters = Objects.requireNonNull(PARAMETERS.get(name));
        Map<String, SqlNode> named = new TreeMap<>(Comparator.comparingInt(parameters::indexOf));
        for (SqlNode argument : written) {
            if (!(argument instanceof SqlCall assignment) || assignment.getKind() != SqlKind.ARGUMENT_ASSIGNMENT) {
                throw Refusal.at(argument.getParserPosition(), "Name all the arguments of " + name + ", or none.");
            }
            String given = Names.of(assignment.operand(1)).toUpperCase(Locale.ROOT);
            String parameter = name.equals("SESSION") && given.equals("SIZE") ? "GAP" : given;
            if (!parameters.contains(parameter) || named.put(parameter, assignment.operand(0)) != null) {
                throw Refusal.at(
                        argument.getParserPosition(),
                        name + " takes " + String.join(", ", parameters) + ", each once.");
            }
        }
        for (String parameter : parameters) {
            if (!named.containsKey(parameter) && !OPTIONAL.contains(parameter)) {
                throw Refusal.at(call.getParserPosition(), name + " needs its " + parameter + ".");
            }
        }
        return List.copyOf(named.values());
    }

    private Relation bind(Surroundings surroundings) {
        SqlNode source = next();
        List<SqlNode> keys = new ArrayList<>();
        if (source instanceof SqlCall table && table.getKind() == SqlKind.SET_SEMANTICS_TABLE) {
            if (!table.<SqlNodeList>operand(2).isEmpty()) {
                throw misused(table.operand(2));
            }
            keys.addAll(table.<SqlNodeList>operand(1));
            source = table.operand(0);
        }
        if (!Queries.isQuery(source) && !(source instanceof SqlIdentifier)) {
            throw misused(source);
        }
        Relation input = Sources.bind(source, surroundings);
        Scope scope = new Scope(input, surroundings);
        Expressions expressions = new Expressions(scope, name);
        windowing.setTime(scope.columnOf(time(expressions)));
        if (windowing.getKind() == Windowing.Kind.SESSION) {
            session(keys, expressions);
        } else if (keys.isEmpty()) {
            fixed(expressions);
        } else {
            throw misused(keys.getFirst());
        }
        if (!arguments.isEmpty()) {
            throw misused(arguments.getFirst());
        }
        return windowed(input, scope);
    }

    private Relation windowed(Relation input, Scope scope) {
        // Those of an inner window give way.
        List<NamedColumn> columns = new ArrayList<>(input.columns());
        columns.removeIf(column -> ADDED.contains(column.name().toLowerCase(Locale.ROOT))
                || column.name().equalsIgnoreCase(TIME));
        String qualifier = input.columns().getFirst().qualifier();
        RelDataTypeFactory.Builder added = binder.types().builder();
        for (String bound : ADDED) {
            columns.add(NamedColumn.of(bound, scope.width() + added.getFieldCount(), (Shape) null)
                    .qualifiedBy(qualifier));
            added.add(bound, binder.types().of(Term.Type.TIMESTAMP));
        }
        return new Relation(
                binder.counted(new Windowed(scope.rel(), windowing.build(), added.build(), call.getParserPosition())),
                columns);
    }

    private RexNode time(Expressions expressions) {
        SqlNode argument = next();
        List<SqlNode> described = described(argument);
        if (described.size() != 1) {
            throw misused(argument);
        }
        SqlParserPos place = described.getFirst().getParserPosition();
        Value time = expressions.bind(described.getFirst());
        if (time.type() == Term.Type.BOOLEAN
                || time.type() == Term.Type.DOUBLE
                || time.type() == Term.Type.TYPE_UNSPECIFIED) {
            throw Refusal.at(place, name + " takes a time, but this column is " + time.type() + ".");
        }
        return binder.calls().as(time.rex(), Term.Type.TIMESTAMP, place);
    }

    private void session(List<SqlNode> keys, Expressions expressions) {
        if (keys.isEmpty()
                && !arguments.isEmpty()
                && !described(arguments.getFirst()).isEmpty()) {
            keys.addAll(described(next()));
        }
        keys.stream()
                .map(key -> expressions.scope().columnOf(expressions.bind(key).rex()))
                .distinct()
                .forEach(windowing::addSessionKeys);
        windowing.setSize(length(expressions, "The gap of SESSION"));
    }

    private void fixed(Expressions expressions) {
        boolean hops = windowing.getKind() == Windowing.Kind.HOP;
        if (hops) {
            windowing.setSlide(length(expressions, "The slide of HOP"));
        }
        windowing.setSize(length(expressions, "The size of " + name));
        if (hops && Math.ceilDiv(windowing.getSize(), windowing.getSlide()) > SqlLimits.WINDOWS_OF_A_ROW) {
            throw Refusal.at(
                    call.getParserPosition(),
                    "This HOP puts each row in more than " + SqlLimits.WINDOWS_OF_A_ROW
                            + " windows. Use a longer slide.");
        }
        if (!arguments.isEmpty() && !(arguments.getFirst() instanceof SqlCharStringLiteral)) {
            windowing.setOffset(Constants.micros(expressions, next(), "The offset of " + name));
        }
        if (arguments.peekFirst() instanceof SqlCharStringLiteral zone) {
            arguments.removeFirst();
            windowing.setZone(zone(zone));
        }
    }

    private long length(Expressions expressions, String what) {
        SqlNode argument = next();
        long micros = Constants.micros(expressions, argument, what);
        if (micros <= 0) {
            throw Refusal.at(argument.getParserPosition(), what + " must be more than zero.");
        }
        return micros;
    }

    private static String zone(SqlCharStringLiteral literal) {
        String written = literal.getValueAs(String.class);
        try {
            ZoneId zone = ZoneId.of(written);
            return zone.normalized().equals(ZoneOffset.UTC) ? "" : zone.getId();
        } catch (DateTimeException unknown) {
            throw Refusal.at(
                    literal.getParserPosition(),
                    "Unknown time zone '" + Refusal.excerpt(written) + "'. One is written like 'Europe/Paris'.");
        }
    }

    private static List<SqlNode> described(SqlNode argument) {
        return argument instanceof SqlCall descriptor
                        && Names.ofOperator(descriptor).equals("DESCRIPTOR")
                ? descriptor.getOperandList()
                : List.of();
    }

    private SqlNode next() {
        if (arguments.isEmpty()) {
            throw misused(call);
        }
        return arguments.removeFirst();
    }

    private CellbusException misused(SqlNode at) {
        return Refusal.at(at.getParserPosition(), name + " is written " + FORMS.get(name) + ".");
    }
}
