package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.keyword.BaseKeywordValidator;
import com.networknt.schema.keyword.Keyword;
import com.networknt.schema.keyword.KeywordValidator;
import com.networknt.schema.path.NodePath;
import java.util.HashSet;
import java.util.Set;

/** Replaces the library's keywords that round numbers, or can take quadratic time. */
enum ExactKeyword implements Keyword {
    MULTIPLE_OF("multipleOf") {
        @Override
        boolean holds(JsonNode divisor, JsonNode value) {
            return !value.isNumber() || divides(divisor, value);
        }
    },
    UNIQUE_ITEMS("uniqueItems") {
        @Override
        boolean holds(JsonNode unique, JsonNode value) {
            // Unlike nodes, strings whose hashes collide are still found quickly.
            Set<String> seen = new HashSet<>();
            return !unique.booleanValue()
                    || !value.isArray()
                    || value.valueStream().map(ExactJson::canonical).allMatch(item -> {
                        Evaluation.spend(item.length());
                        return seen.add(item);
                    });
        }
    };

    private final String keyword;

    ExactKeyword(String keyword) {
        this.keyword = keyword;
    }

    abstract boolean holds(JsonNode setting, JsonNode value);

    static boolean divides(JsonNode divisor, JsonNode number) {
        int scale =
                Math.max(divisor.decimalValue().scale(), number.decimalValue().scale());
        return number.decimalValue()
                        .setScale(scale)
                        .unscaledValue()
                        .remainder(divisor.decimalValue().setScale(scale).unscaledValue())
                        .signum()
                == 0;
    }

    @Override
    public String getValue() {
        return keyword;
    }

    @Override
    public KeywordValidator newValidator(
            SchemaLocation location, JsonNode setting, Schema parent, SchemaContext context) {
        return new BaseKeywordValidator(this, setting, location, parent, context) {
            @Override
            public void validate(ExecutionContext execution, JsonNode value, JsonNode root, NodePath path) {
                if (!holds(setting, value)) {
                    execution.addError(error().instanceNode(value)
                            .instanceLocation(path)
                            .evaluationPath(execution.getEvaluationPath())
                            .locale(execution.getExecutionConfig().getLocale())
                            .arguments(setting.asText())
                            .build());
                }
            }
        };
    }
}
