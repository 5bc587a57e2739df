package io.cellbus.engine.row;

import io.cellbus.api.stored.PlanNode;
import io.cellbus.api.stored.UnnestNode;
import io.cellbus.engine.core.Emitter;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import io.cellbus.expr.json.JsonBytes;
import io.cellbus.expr.json.JsonValues;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;

/** Gives a row for each element of an array. Another value has no elements, and counts as a failure. */
public final class Unnest implements Operator {
    private final UnnestNode node;
    private final int width;
    private final Wiring wiring;
    private final Emitter out;

    public Unnest(PlanNode node, Wiring wiring) {
        this.node = node.getUnnest();
        this.width = node.getTypesCount();
        this.wiring = wiring;
        this.out = new Emitter(width, wiring);
    }

    @Override
    public void accept(int input, RowBatch batch) {

        out.passOn(batch.arrival());
        Column arrays = batch.columns()[node.getArray()];
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            boolean isArray = arrays.kind(row) == Kind.ARRAY;
            if (!isArray && !arrays.isNull(row) && !batch.retracts(row)) {
                wiring.faults().addFailure();
            }
            boolean any = isArray && giveElements(batch, row, arrays);
            if (!any && node.getOuter()) {
                int at = out.add(batch.causes()[row], batch.retracts(row), batch.columns(), row);
                for (int column = batch.columns().length; column < width; column++) {
                    out.columns()[column].setNull(at);
                }
            }
        }
        out.flush();
    }

    private boolean giveElements(RowBatch batch, int row, Column arrays) {
        byte[] json = arrays.array(row);
        Column elements = out.columns()[batch.columns().length];
        int position = 0;
        for (int next = JsonBytes.skipSpace(json, arrays.start(row) + 1); json[next] != ']'; ) {
            int at = out.add(batch.causes()[row], batch.retracts(row), batch.columns(), row);
            next = JsonBytes.skipComma(json, JsonValues.read(json, next, arrays.end(row), elements, at));
            if (elements.kind(at) == Kind.ESCAPED) {
                JsonValues.unescape(elements, at);
            }
            position++;
            if (node.getOrdinality()) {
                out.columns()[width - 1].setLong(at, position);
            }
        }
        return position > 0;
    }
}
