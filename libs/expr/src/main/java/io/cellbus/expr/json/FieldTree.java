package io.cellbus.expr.json;

import io.cellbus.api.Reason;
import io.cellbus.api.stored.Term;
import io.cellbus.api.stored.Term.Step;
import io.cellbus.expr.vector.ExpressionLimits;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The fields to read from a JSON value, merged by their paths. It does not change once its expression is compiled. */
public final class FieldTree {
    private final PathNode root = new PathNode(0, Step.getDefaultInstance());
    private final List<String> keys = new ArrayList<>();
    private int nodes = 1;

    /** Returns the field's number, which is the same for the same path. */
    public int add(Term.Path path) {
        if (path.getStepsCount() > ExpressionLimits.DEPTH) {
            throw Reason.INVALID_ARGUMENT.because("A path has more than " + ExpressionLimits.DEPTH + " steps.");
        }
        PathNode node = root;
        for (Step step : path.getStepsList()) {
            PathNode child = node.child(step);
            if (child == null) {
                child = new PathNode(nodes++, requireValid(step));
                node.add(child);
            }
            node = child;
        }
        if (node.field == PathNode.NO_FIELD) {
            if (keys.size() == ExpressionLimits.FIELDS) {
                throw Reason.INVALID_ARGUMENT.because("It reads more than " + ExpressionLimits.FIELDS + " fields.");
            }
            node.field = keys.size();
            keys.add(path.toByteString().toString(StandardCharsets.ISO_8859_1));
        }
        return node.field;
    }

    private static Step requireValid(Step step) {
        if (!step.hasName() && !step.hasExactName() && step.getIndex() < 1) {
            throw Reason.INVALID_ARGUMENT.because("An array's elements are counted from 1.");
        }
        return step;
    }

    public int size() {
        return keys.size();
    }

    /** Names a field's path alike in every tree. */
    public String key(int field) {
        return keys.get(field);
    }

    PathNode root() {
        return root;
    }

    int nodes() {
        return nodes;
    }
}
