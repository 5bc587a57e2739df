package io.cellbus.sql.physical;

import com.google.common.primitives.Longs;
import io.cellbus.api.stored.Term;
import java.util.Optional;

/** The ranks above skip, up to and with last. */
record Ranks(long skip, long last) {
    static final Ranks ALL = new Ranks(0, Long.MAX_VALUE);

    /** Those that the condition keeps, if it compares the column with a whole number. */
    static Optional<Ranks> keptBy(Term condition, int column) {
        if (condition.getArgumentsCount() != 2) {
            return Optional.empty();
        }
        int side = condition.getArguments(0).hasInput() ? 0 : 1;
        Term.Literal limit = condition.getArguments(1 - side).getLiteral();
        Long rank = limit.getType() == Term.Type.INTEGER ? Longs.tryParse(limit.getText()) : null;
        if (rank == null || !condition.getArguments(side).equals(Terms.input(column, Term.Type.INTEGER))) {
            return Optional.empty();
        }
        long before = Math.max(rank, 0) - 1;
        return Optional.ofNullable(
                switch (condition.getFunction()) {
                    case EQUAL -> new Ranks(before, rank);
                    case LESS -> side == 0 ? upTo(before) : above(rank);
                    case LESS_OR_EQUAL -> side == 0 ? upTo(rank) : above(before);
                    case GREATER -> side == 0 ? above(rank) : upTo(before);
                    case GREATER_OR_EQUAL -> side == 0 ? above(before) : upTo(rank);
                    default -> null;
                });
    }

    private static Ranks upTo(long last) {
        return new Ranks(0, last);
    }

    private static Ranks above(long skip) {
        return new Ranks(skip, Long.MAX_VALUE);
    }

    Ranks and(Ranks other) {
        return new Ranks(Math.max(skip, other.skip), Math.min(last, other.last));
    }

    boolean isEmpty() {
        return last <= skip;
    }

    boolean hasEnd() {
        return last != Long.MAX_VALUE;
    }
}
