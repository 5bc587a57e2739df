package io.cellbus.pubsub.schema.format;

import com.google.common.base.Utf8;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Walks one Avro payload. It builds no value, so a length in the payload never sizes any memory. For one thread. */
final class AvroDatum {
    private final Region payload;
    private final BinaryDecoder decoder;
    private final Effort effort;
    private final List<Object> path = new ArrayList<>();

    AvroDatum(Region payload, Effort effort) {
        this.payload = payload;
        this.decoder = DecoderFactory.get().binaryDecoder(payload.array(), payload.start(), payload.length(), null);
        this.effort = effort;
    }

    void requireOne(Schema schema) {
        try {
            walk(schema);
            require(decoder.isEnd(), "bytes are left after the datum");
        } catch (IOException | IndexOutOfBoundsException e) {
            throw fault("the payload ends early, or a number in it is malformed");
        }
    }

    private void walk(Schema type) throws IOException {
        effort.spend(1);
        switch (type.getType()) {
            case NULL -> {}
            case BOOLEAN -> require((payload.array()[skip(1)] & ~1) == 0, "a boolean must be 0 or 1");
            case INT -> {
                long value = decoder.readLong();
                require(value == (int) value, "the number is too large for an int");
            }
            case LONG -> decoder.readLong();
            case FLOAT -> skip(Float.BYTES);
            case DOUBLE -> skip(Double.BYTES);
            case FIXED -> skip(type.getFixedSize());
            case BYTES -> skip(decoder.readLong());
            case STRING -> string();
            case ENUM -> index(type.getEnumSymbols().size(), "the enum has no such symbol");
            case UNION -> walk(type.getTypes().get(index(type.getTypes().size(), "the union has no such branch")));
            case RECORD -> {
                for (Schema.Field field : type.getFields()) {
                    descend(field.name(), field.schema());
                }
            }
            case ARRAY -> blocks(type.getElementType(), false);
            case MAP -> blocks(type.getValueType(), true);
        }
    }

    private void descend(Object step, Schema type) throws IOException {
        path.add(step);
        if (path.size() > Limits.JSON_DEPTH) {
            throw Reason.TOO_LARGE.because("The payload nests deeper than " + Limits.JSON_DEPTH + " levels.");
        }
        walk(type);
        path.removeLast();
    }

    /** A negative count is followed by the block's size, which readers skip by. */
    private void blocks(Schema element, boolean keyed) throws IOException {
        int index = 0;
        for (long count = decoder.readLong(); count != 0; count = decoder.readLong()) {
            require(count != Long.MIN_VALUE, "a block's count is out of range");
            long size = count < 0 ? decoder.readLong() : 0;
            int start = position();
            for (long left = Math.abs(count); left > 0; left--) {
                if (keyed) {
                    string();
                }
                descend(index++, element);
            }
            require(count > 0 || position() - start == size, "a block does not have the size that it states");
        }
    }

    private void string() throws IOException {
        long length = decoder.readLong();
        require(Utf8.isWellFormed(payload.array(), skip(length), (int) length), "the string is not UTF-8");
    }

    private int index(int choices, String otherwise) throws IOException {
        long index = decoder.readLong();
        require(index >= 0 && index < choices, otherwise);
        return (int) index;
    }

    /** Returns where the bytes start. */
    private int skip(long length) throws IOException {
        int start = position();
        require(
                length >= 0 && length <= payload.end() - start,
                "its length is negative, or runs past the payload's end");
        decoder.skipFixed((int) length);
        return start;
    }

    private int position() throws IOException {
        return payload.end() - decoder.inputStream().available();
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw fault(otherwise);
        }
    }

    private CellbusException fault(String cause) {
        return Faults.ofPayload(Faults.path(path), cause);
    }
}
