package io.cellbus.sql.scalar;

import com.google.common.base.Preconditions;
import io.cellbus.api.stored.Term;
import io.cellbus.sql.syntax.Refusal;
import io.cellbus.sql.syntax.SqlLimits;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeName;

/** Calcite's types, made wide enough that it never rounds, cuts or pads a value, and their match in the evaluator. */
public final class Types extends SqlTypeFactoryImpl {
    /** The precision of a DECIMAL that has no bound. */
    private static final int ANY_PRECISION = 2 * SqlLimits.DIGITS + 1;

    private static final int MICROSECOND_DIGITS = 6;

    public Types() {
        super(new WideTypeSystem());
    }

    @Override
    public Charset getDefaultCharset() {
        return StandardCharsets.UTF_8;
    }

    /** Nullable, since a fault makes any value NULL. */
    public RelDataType of(Term.Type type) {
        return nullable(
                switch (type) {
                    case BOOLEAN -> createSqlType(SqlTypeName.BOOLEAN);
                    case INTEGER -> createSqlType(SqlTypeName.BIGINT);
                    case DECIMAL -> createSqlType(SqlTypeName.DECIMAL, ANY_PRECISION, SqlLimits.DIGITS);
                    case DOUBLE -> createSqlType(SqlTypeName.DOUBLE);
                    case TEXT -> createSqlType(SqlTypeName.VARCHAR);
                    case DATE -> createSqlType(SqlTypeName.DATE);
                    case TIMESTAMP -> createSqlType(SqlTypeName.TIMESTAMP, MICROSECOND_DIGITS);
                    case INTERVAL -> interval(TimeUnit.DAY, TimeUnit.SECOND);
                    case MONTHS -> interval(TimeUnit.YEAR, TimeUnit.MONTH);
                    case JSON -> createSqlType(SqlTypeName.ANY);
                    case TYPE_UNSPECIFIED, UNRECOGNIZED -> createSqlType(SqlTypeName.NULL);
                });
    }

    public static Term.Type evaluatedAs(RelDataType type) {
        SqlTypeName name = type.getSqlTypeName();
        return switch (name) {
            case BOOLEAN -> Term.Type.BOOLEAN;
            case TINYINT, SMALLINT, INTEGER, BIGINT -> Term.Type.INTEGER;
            case DECIMAL -> Term.Type.DECIMAL;
            case DOUBLE -> Term.Type.DOUBLE;
            case CHAR, VARCHAR -> Term.Type.TEXT;
            case DATE -> Term.Type.DATE;
            case TIMESTAMP -> Term.Type.TIMESTAMP;
            case ANY -> Term.Type.JSON;
            case NULL -> Term.Type.TYPE_UNSPECIFIED;
            default -> {
                Preconditions.checkArgument(SqlTypeName.INTERVAL_TYPES.contains(name), name);
                yield name.isYearMonth() ? Term.Type.MONTHS : Term.Type.INTERVAL;
            }
        };
    }

    /** The target of a CAST. A type has only the bounds that were written, and CHAR is VARCHAR. */
    public RelDataType written(SqlDataTypeSpec spec) {
        String name = isText(spec) ? "VARCHAR" : name(spec);
        int precision = spec.getTypeNameSpec() instanceof SqlBasicTypeNameSpec basic ? basic.getPrecision() : -1;
        int scale = spec.getTypeNameSpec() instanceof SqlBasicTypeNameSpec basic ? Math.max(basic.getScale(), 0) : 0;
        return named(name, precision, hasNegativeScale(spec) ? -1 : scale, spec.getParserPosition());
    }

    /** By its standard name, with a negative precision if none was written. */
    public RelDataType named(String name, int precision, int scale, SqlParserPos place) {
        boolean bounded = precision >= 0;
        return switch (name) {
            case "BOOLEAN" -> of(Term.Type.BOOLEAN);
            case "TINYINT", "SMALLINT", "INTEGER", "BIGINT" -> nullable(createSqlType(SqlTypeName.valueOf(name)));
            case "DOUBLE", "FLOAT", "REAL" -> of(Term.Type.DOUBLE);
            case "DATE" -> of(Term.Type.DATE);
            case "DECIMAL" -> {
                if (bounded && (precision < 1 || precision > SqlLimits.DIGITS || scale > precision || scale < 0)) {
                    throw Refusal.at(
                            place, "DECIMAL(p, s) takes a p from 1 to " + SqlLimits.DIGITS + " and an s from 0 to p.");
                }
                yield bounded ? nullable(createSqlType(SqlTypeName.DECIMAL, precision, scale)) : of(Term.Type.DECIMAL);
            }
            case "VARCHAR" -> {
                if (precision == 0) {
                    throw Refusal.at(place, "The length of " + name + " must be at least 1.");
                }
                yield bounded ? nullable(createSqlType(SqlTypeName.VARCHAR, precision)) : of(Term.Type.TEXT);
            }
            case "TIMESTAMP" -> {
                if (bounded && precision != MICROSECOND_DIGITS) {
                    throw Refusal.at(place, "A TIMESTAMP is always to the microsecond. Leave out its precision.");
                }
                yield of(Term.Type.TIMESTAMP);
            }
            default -> throw Refusal.at(place, "The type " + Refusal.excerpt(name) + " is not supported.");
        };
    }

    public static boolean isText(SqlDataTypeSpec spec) {
        return Set.of("VARCHAR", "CHAR", "TEXT", "STRING").contains(name(spec));
    }

    private static String name(SqlDataTypeSpec spec) {
        return String.join(".", spec.getTypeName().names).toUpperCase(Locale.ROOT);
    }

    public static Term.Cast castTo(RelDataType type) {
        Term.Cast.Builder cast = Term.Cast.newBuilder().setType(evaluatedAs(type));
        switch (type.getSqlTypeName()) {
            case TINYINT -> cast.setPrecision(Byte.SIZE);
            case SMALLINT -> cast.setPrecision(Short.SIZE);
            case INTEGER -> cast.setPrecision(Integer.SIZE);
            case CHAR, VARCHAR -> cast.setPrecision(Math.max(type.getPrecision(), 0));
            case DECIMAL -> {
                if (type.getPrecision() != ANY_PRECISION) {
                    cast.setPrecision(type.getPrecision()).setScale(type.getScale());
                }
            }
            default -> {}
        }
        return cast.build();
    }

    private static boolean hasNegativeScale(SqlDataTypeSpec spec) {
        return spec.getTypeNameSpec() instanceof SqlBasicTypeNameSpec basic
                && basic.getScale() < 0
                && basic.getScale() != RelDataType.SCALE_NOT_SPECIFIED;
    }

    private RelDataType interval(TimeUnit from, TimeUnit to) {
        return createSqlIntervalType(new SqlIntervalQualifier(from, to, SqlParserPos.ZERO));
    }

    private RelDataType nullable(RelDataType type) {
        return createTypeWithNullability(type, true);
    }

    private static final class WideTypeSystem extends RelDataTypeSystemImpl {
        @Override
        public int getMaxPrecision(SqlTypeName type) {
            return switch (type) {
                case DECIMAL -> ANY_PRECISION;
                case CHAR, VARCHAR -> Integer.MAX_VALUE;
                case TIMESTAMP -> MICROSECOND_DIGITS;
                default -> super.getMaxPrecision(type);
            };
        }

        @Override
        public int getMaxScale(SqlTypeName type) {
            return type == SqlTypeName.DECIMAL ? SqlLimits.DIGITS : super.getMaxScale(type);
        }

        @Override
        public boolean shouldConvertRaggedUnionTypesToVarying() {
            return true;
        }
    }
}
