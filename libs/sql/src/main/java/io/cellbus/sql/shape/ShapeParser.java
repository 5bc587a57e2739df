package io.cellbus.sql.shape;

import com.google.common.primitives.Ints;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.scalar.Types;
import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.SqlLimits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads the type of a stream's column. Calcite's grammar lacks the forms with angle brackets. */
public final class ShapeParser {
    private static final Pattern TOKEN =
            Pattern.compile("[\\p{L}\\p{M}\\p{N}_$]++|\"(?:[^\"]++|\"\")++\"|`[^`]++`|\\S");
    private static final Pattern NAME = Pattern.compile("(?s)[\\p{L}\\p{N}_$].*|[\"`].+");
    private static final Map<String, String> ALIASES = Map.ofEntries(
            Map.entry("BOOL", "BOOLEAN"),
            Map.entry("INT", "INTEGER"),
            Map.entry("LONG", "BIGINT"),
            Map.entry("DEC", "DECIMAL"),
            Map.entry("NUMERIC", "DECIMAL"),
            Map.entry("CHAR", "VARCHAR"),
            Map.entry("CHARACTER", "VARCHAR"),
            Map.entry("STRING", "VARCHAR"),
            Map.entry("TEXT", "VARCHAR"),
            Map.entry("DATETIME", "TIMESTAMP"),
            Map.entry("TIMESTAMPTZ", "TIMESTAMP"),
            Map.entry("TIMESTAMP_LTZ", "TIMESTAMP"),
            Map.entry("JSONB", "JSON"));
    private static final int UNBOUNDED = -1;

    private final String text;
    private final Types types;
    private final Matcher matcher;
    /** Empty at the end. */
    private String token = "";

    private int column;

    private ShapeParser(String text, Types types) {
        this.text = text;
        this.types = types;
        this.matcher = TOKEN.matcher(text);
        advance();
    }

    /** Throws INVALID_ARGUMENT with the place and the cause. */
    public static Shape parse(String text, Types types) {
        if (text.length() > SqlLimits.CHARACTERS) {
            throw Reason.INVALID_ARGUMENT.because("A type can have " + SqlLimits.CHARACTERS + " characters.");
        }
        ShapeParser parser = new ShapeParser(text, types);
        Shape shape = parser.shape(1);
        if (!parser.token.isEmpty()) {
            throw parser.unexpected("nothing more");
        }
        return shape;
    }

    private Shape shape(int depth) {
        if (depth > SqlLimits.DEPTH) {
            throw Refusal.at(place(), "The type nests more than " + SqlLimits.DEPTH + " deep.");
        }
        Shape shape;
        if (accept("ARRAY")) {
            String closing = opening();
            shape = new Shape.ArrayOf(json(), shape(depth + 1));
            expect(closing);
        } else if (accept("MAP")) {
            shape = map(depth);
        } else if (accept("ROW") || accept("STRUCT")) {
            shape = row(depth);
        } else {
            shape = new Shape.Plain(scalar());
        }
        while (token.equalsIgnoreCase("ARRAY") || token.equals("[")) {
            if (advance().equals("[")) {
                expect("]");
            }
            shape = new Shape.ArrayOf(json(), shape);
        }
        if (token.equalsIgnoreCase("NOT")) {
            throw Refusal.at(place(), "NOT NULL is not supported: a missing field is NULL.");
        }
        return shape;
    }

    private Shape map(int depth) {
        String closing = opening();
        SqlParserPos place = place();
        if (Types.evaluatedAs(scalar()) != Term.Type.TEXT) {
            throw Refusal.at(place, "The keys of a MAP are VARCHAR.");
        }
        expect(",");
        Shape value = shape(depth + 1);
        expect(closing);
        return new Shape.MapOf(json(), value);
    }

    private Shape row(int depth) {
        String closing = opening();
        Map<String, Shape.Member> members = new LinkedHashMap<>();
        do {
            SqlParserPos place = place();
            String name = name("a field's name");
            accept(":");
            if (members.put(name, new Shape.Member(name, shape(depth + 1))) != null) {
                throw Refusal.at(place, "The ROW has two fields named " + Refusal.excerpt(name) + ".");
            }
        } while (accept(","));
        expect(closing);
        return new Shape.RowOf(json(), List.copyOf(members.values()));
    }

    private RelDataType scalar() {
        SqlParserPos place = place();
        String written = name("a type").toUpperCase(Locale.ROOT);
        String name = ALIASES.getOrDefault(written, written);
        switch (name) {
            case "DOUBLE" -> accept("PRECISION");
            case "VARCHAR" -> accept("VARYING");
            default -> {}
        }
        int precision = UNBOUNDED;
        int scale = 0;
        if (accept("(")) {
            precision = number();
            scale = accept(",") ? number() : 0;
            expect(")");
        }
        if (name.equals("TIMESTAMP")) {
            skipZone();
            // Whatever digits the producer is said to write, none is cut.
            precision = UNBOUNDED;
        }
        return name.equals("JSON") ? json() : types.named(name, precision, scale, place);
    }

    private void skipZone() {
        if (accept("WITH") || accept("WITHOUT")) {
            accept("LOCAL");
            expect("TIME");
            expect("ZONE");
        }
    }

    private String name(String wanted) {
        if (!NAME.matcher(token).matches()) {
            throw unexpected(wanted);
        }
        String name = advance();
        boolean quoted = name.startsWith("\"") || name.startsWith("`");
        return quoted ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
    }

    private int number() {
        Integer number = Ints.tryParse(token);
        if (number == null) {
            throw unexpected("a number");
        }
        advance();
        return number;
    }

    /** Takes either kind of bracket, and gives the one that closes it. */
    private String opening() {
        if (accept("(")) {
            return ")";
        }
        expect("<");
        return ">";
    }

    private void expect(String word) {
        if (!accept(word)) {
            throw unexpected(word);
        }
    }

    private boolean accept(String word) {
        boolean found = token.equalsIgnoreCase(word);
        if (found) {
            advance();
        }
        return found;
    }

    private String advance() {
        String taken = token;
        boolean found = matcher.find();
        token = found ? matcher.group() : "";
        column = 1 + (found ? matcher.start() : text.length());
        return taken;
    }

    private CellbusException unexpected(String wanted) {
        String found = token.isEmpty() ? "it ends" : "it has \"" + Refusal.excerpt(token) + "\"";
        return Refusal.at(place(), "The type should have " + wanted + " here, but " + found + ".");
    }

    private SqlParserPos place() {
        return new SqlParserPos(1, column);
    }

    private RelDataType json() {
        return types.of(Term.Type.JSON);
    }
}
