package io.cellbus.streaming.adhoc;

import com.google.common.collect.Streams;
import io.cellbus.api.stored.Plan;
import io.cellbus.api.stored.Term;
import io.cellbus.api.v1.ResultColumn;
import java.util.List;

/** The names and SQL types of a plan's result. */
public final class ResultColumns {
    private ResultColumns() {}

    public static List<ResultColumn> of(Plan plan) {
        return Streams.zip(
                        plan.getNamesList().stream(),
                        plan.getNodesList().getLast().getTypesList().stream(),
                        ResultColumns::column)
                .toList();
    }

    public static ResultColumn column(String name, Term.Type type) {
        return ResultColumn.newBuilder()
                .setName(name)
                .setType(
                        switch (type) {
                            case TYPE_UNSPECIFIED -> "NULL";
                            case INTEGER -> "BIGINT";
                            case TEXT -> "VARCHAR";
                            case MONTHS -> "INTERVAL";
                            default -> type.name();
                        })
                .build();
    }
}
