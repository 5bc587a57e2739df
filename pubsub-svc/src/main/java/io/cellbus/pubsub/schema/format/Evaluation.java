package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.Error;
import com.networknt.schema.ExecutionConfig;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.OutputFormat;
import io.cellbus.api.Limits;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** The state of checking one payload against a JSON Schema, which counts each keyword that is applied. */
final class Evaluation extends ExecutionContext {
    /** For patterns, which the library calls without its context. */
    private static final ScopedValue<Effort> CURRENT = ScopedValue.newInstance();

    private static final int MAX_DEPTH = 8 * Limits.JSON_DEPTH;

    /** Within anyOf and its like, the library keeps every error. */
    private static final int MAX_ERRORS = 100_000;

    private static final int STEPS_PER_ERROR = 4;

    private static final ExecutionConfig CONFIG = ExecutionConfig.builder()
            .failFast(true)
            .formatAssertionsEnabled(false)
            .locale(Locale.ENGLISH)
            .build();

    private final Effort effort;

    private Evaluation(Effort effort) {
        super(CONFIG);
        this.effort = effort;
    }

    /** None if the value is valid. Reading it counts as work too. */
    static List<Error> errors(com.networknt.schema.Schema schema, Supplier<JsonNode> value, Effort effort) {
        return ScopedValue.where(CURRENT, effort)
                .call(() -> schema.validate(new Evaluation(effort), value.get(), OutputFormat.DEFAULT));
    }

    Effort effort() {
        return effort;
    }

    static void spend(long steps) {
        CURRENT.get().spend(steps);
    }

    @Override
    public void evaluationPathAddLast(String keyword) {
        effort.spend(1);
        if (getEvaluationSchema().size() > MAX_DEPTH) {
            throw Effort.exhausted();
        }
        super.evaluationPathAddLast(keyword);
    }

    @Override
    public void addError(Error error) {
        effort.spend(STEPS_PER_ERROR);
        if (getErrors().size() > MAX_ERRORS) {
            throw Effort.exhausted();
        }
        super.addError(error);
    }
}
