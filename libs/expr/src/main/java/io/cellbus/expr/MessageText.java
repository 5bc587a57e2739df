package io.cellbus.expr;

import io.cellbus.api.Reason;
import io.cellbus.api.batch.Field;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Computation;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Frame;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.Slice;
import org.jspecify.annotations.Nullable;

/** A message's key, subject, id, payload or header, as text. */
final class MessageText extends Computation {
    /** Null for the payload. */
    private final @Nullable Field field;

    private MessageText(@Nullable Field field) {
        super(Term.Type.TEXT);
        this.field = field;
    }

    static Operation of(Term.Part part) {
        return new MessageText(
                switch (part) {
                    case KEY -> Field.KEY;
                    case SUBJECT -> Field.SUBJECT;
                    case ID -> Field.ID;
                    case PAYLOAD_TEXT -> null;
                    case PART_UNSPECIFIED, UNRECOGNIZED ->
                        throw Reason.INVALID_ARGUMENT.because("It reads a part that this version does not know.");
                });
    }

    static Operation header(String name) {
        return RowFunction.of(
                Term.Type.TEXT, MessageText::findHeader, new MessageText(Field.HEADERS), Constant.of(name));
    }

    @Override
    protected void compute(Frame frame, int[] rows, int count, Column out) {
        MessageRows messages = (MessageRows) frame.source();
        if (field == null) {
            messages.readPayload(rows, count, out);
        } else {
            messages.read(field, rows, count, out);
        }
    }

    /** Names and values alternate, each after its length. Of a repeated name, a consumer sees the last. */
    private static void findHeader(Call call) {
        Slice headers = call.text(0);
        Slice name = call.text(1);
        byte[] array = headers.array();
        boolean atName = true;
        boolean named = false;
        for (int at = headers.start(); at < headers.end(); atName = !atName) {
            int length = 0;
            for (int shift = 0; shift == 0 || array[at - 1] < 0; shift += 7) {
                length |= (array[at++] & 0x7f) << shift;
            }
            if (atName) {
                named = length == name.length() && headers.hasAt(at, name);
            } else if (named) {
                call.givePart(headers, at, at + length);
            }
            at += length;
        }
    }
}
