package io.cellbus.expr.function;

import io.cellbus.api.Reason;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.regex.PatternTokens;
import io.cellbus.expr.vector.ExpressionLimits;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;

/** LIKE, SIMILAR TO and regular expressions, for one expression, whose patterns share a limit of size. */
final class PatternFunctions {
    /** A class of any length is one part. */
    private static final int MAX_SOURCE_CHARS = 10_000;

    private long totalSize;

    Operation build(Arguments arguments) {
        String pattern = arguments.requireCount(2, 3).constantText(1, "pattern");
        Operation text = arguments.as(0, Term.Type.TEXT);
        return switch (arguments.function()) {
            case LIKE, ILIKE -> like(text, pattern, escape(arguments), arguments.function() == Term.Function.ILIKE);
            case SIMILAR ->
                RowFunction.of(
                        Term.Type.BOOLEAN, regex(SimilarSyntax.toRe2(pattern, escape(arguments)))::matches, text);
            case REGEXP_LIKE ->
                arguments.apply(Term.Type.BOOLEAN, regex(pattern)::finds, Term.Type.TEXT, Term.Type.TEXT);
            case REGEXP_EXTRACT -> {
                Regex regex = regex(pattern);
                int group = regex.requireGroup(
                        arguments.count() == 2
                                ? 0
                                : arguments
                                        .constant(2, Term.Type.INTEGER, "group")
                                        .getLong(0));
                yield RowFunction.of(Term.Type.TEXT, call -> regex.extract(call, group), text);
            }
            default -> {
                String replacement = arguments.requireCount(3, 3).constantText(2, "replacement");
                yield RowFunction.of(Term.Type.TEXT, regex(pattern).replacing(replacement), text);
            }
        };
    }

    private static Operation like(Operation text, String pattern, int escape, boolean anyCase) {
        requireSize(pattern.length());
        Operation subject = anyCase ? RowFunction.of(Term.Type.TEXT, LetterCase.FOLDED, text) : text;
        return RowFunction.of(Term.Type.BOOLEAN, new LikePattern(pattern, escape, anyCase), subject);
    }

    private static int escape(Arguments arguments) {
        if (arguments.count() == 2) {
            return LikePattern.NO_ESCAPE;
        }
        String escape = arguments.constantText(2, "escape");
        if (escape.codePointCount(0, escape.length()) != 1) {
            throw Reason.INVALID_ARGUMENT.because("The escape must be one character.");
        }
        return escape.codePointAt(0);
    }

    private Regex regex(String source) {
        if (source.length() > MAX_SOURCE_CHARS) {
            throw Reason.INVALID_ARGUMENT.because("The pattern is longer than " + MAX_SOURCE_CHARS + " characters.");
        }
        long size = PatternTokens.expandedSize(source, ExpressionLimits.PATTERN_SIZE);
        requireSize(size);
        totalSize += size;
        if (totalSize > ExpressionLimits.ALL_PATTERNS_SIZE) {
            throw Reason.INVALID_ARGUMENT.because(
                    "The regular expressions have more than " + ExpressionLimits.ALL_PATTERNS_SIZE + " parts in all.");
        }
        return new Regex(source, size);
    }

    private static void requireSize(long size) {
        if (size > ExpressionLimits.PATTERN_SIZE) {
            throw Reason.INVALID_ARGUMENT.because("The pattern has more than " + ExpressionLimits.PATTERN_SIZE
                    + " parts, with its repeats written out.");
        }
    }
}
