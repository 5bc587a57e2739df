package io.cellbus.pubsub.wire;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.cellbus.api.batch.Region;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;

/** JSON put together from ready-made pieces, for replies that repeat one shape many thousand times. */
final class JsonBytes {
    private static final int LONG_DIGITS = 20;

    private byte[] array;
    private int length;

    JsonBytes(long expectedBytes) {
        this.array = new byte[Math.toIntExact(expectedBytes)];
    }

    static byte[] piece(String json) {
        return json.getBytes(StandardCharsets.UTF_8);
    }

    JsonBytes raw(byte[] json) {
        return raw(json, 0, json.length);
    }

    JsonBytes raw(byte[] json, int start, int count) {
        reserve(count);
        System.arraycopy(json, start, array, length, count);
        length += count;
        return this;
    }

    JsonBytes raw(char punctuation) {
        reserve(1);
        array[length++] = (byte) punctuation;
        return this;
    }

    JsonBytes number(long value) {
        reserve(LONG_DIGITS);
        length = NumberOutput.outputLong(value, array, length);
        return this;
    }

    JsonBytes time(long epochMillis) {
        return raw(piece("\"" + Instant.ofEpochMilli(epochMillis) + "\""));
    }

    JsonBytes string(byte[] utf8, int start, int count) {
        String text = new String(utf8, start, count, StandardCharsets.UTF_8);
        return raw('"').raw(JsonStringEncoder.getInstance().quoteAsUTF8(text)).raw('"');
    }

    @SuppressWarnings("ByteBufferBackingArray") // The encoder returns a new array, from its start.
    JsonBytes base64(byte[] bytes, int start, int count) {
        ByteBuffer encoded = Base64.getEncoder().encode(ByteBuffer.wrap(bytes, start, count));
        return raw('"').raw(encoded.array(), 0, encoded.limit()).raw('"');
    }

    /** Ends an array or object whose members were each followed by a comma. */
    JsonBytes close(char bracket) {
        if (array[length - 1] == ',') {
            length--;
        }
        return raw(bracket);
    }

    Buffer toBuffer() {
        return new Region(array, 0, length).toBuffer();
    }

    private void reserve(int count) {
        if (count > array.length - length) {
            array = Arrays.copyOf(array, Math.max(length + count, array.length + array.length / 2));
        }
    }
}
