package io.cellbus.engine.sink;

import com.google.common.base.Utf8;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.cellbus.api.Limits;
import io.cellbus.api.stored.Term;
import io.cellbus.engine.state.RowCodec;
import io.cellbus.expr.json.JsonWriter;
import io.cellbus.expr.vector.Column;
import io.cellbus.expr.vector.Kind;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** Gives an updating result's rows the keys of their messages. Values that differ give keys that differ. */
final class MessageKeys {
    private static final ByteString NULL = ByteString.copyFromUtf8("null");
    private static final Set<ByteString> BOOLEANS =
            Set.of(ByteString.copyFromUtf8("true"), ByteString.copyFromUtf8("false"));
    private static final int HASH_BYTES = 16;

    private final int[] keys;
    private final Term.Type[] types;
    private final RowCodec codec = new RowCodec();
    private final Column shortest = new Column(1);
    private final JsonWriter text = new JsonWriter(32);

    MessageKeys(List<Integer> keys, List<Term.Type> types) {
        this.keys = Ints.toArray(keys);
        this.types = keys.stream().map(types::get).toArray(Term.Type[]::new);
    }

    /** One column as plain text, several as a JSON array, and a hash where neither would do. */
    ByteString of(Column[] columns, int row) {
        if (!canSpell(columns, row)) {
            return quotedHash(columns, row);
        }
        text.truncate(0);
        if (keys.length == 1) {
            spellAlone(columns[keys[0]], row);
        } else {
            text.put('[');
            for (int i = 0; i < keys.length; i++) {
                if (i > 0) {
                    text.put(',');
                }
                spell(types[i], columns[keys[i]], row);
            }
            text.put(']');
        }
        return text.size() <= Limits.KEY_BYTES ? text.toByteString() : quotedHash(columns, row);
    }

    /** Of the values, in hexadecimal. */
    String hash(Column[] columns, int row) {
        codec.key(columns, keys, row);
        byte[] hash =
                Hashing.sha256().hashBytes(codec.array(), 0, codec.length()).asBytes();
        return HexFormat.of().formatHex(hash, 0, HASH_BYTES);
    }

    /** No text is spelled so, as this one would need no quotes. */
    private ByteString quotedHash(Column[] columns, int row) {
        return ByteString.copyFromUtf8("\"sha256:" + hash(columns, row) + "\"");
    }

    private boolean canSpell(Column[] columns, int row) {
        long bytes = 0;
        for (int key : keys) {
            Column column = columns[key];
            if (column.kind(row) >= Kind.TEXT) {
                int length = column.end(row) - column.start(row);
                bytes += length;
                if (bytes > Limits.KEY_BYTES || !Utf8.isWellFormed(column.array(row), column.start(row), length)) {
                    return false;
                }
            }
        }
        return true;
    }

    private void spellAlone(Column column, int row) {
        if (column.kind(row) == Kind.TEXT && !needsQuotes(column, row)) {
            text.put(column.array(row), column.start(row), column.end(row));
            return;
        }
        spell(types[0], column, row);
        if (column.kind(row) == Kind.EXACT && text.array()[0] == '"') {
            int end = text.size() - 1;
            text.truncate(0);
            text.put(text.array(), 1, end);
        }
    }

    private boolean needsQuotes(Column column, int row) {
        ByteString value = UnsafeByteOperations.unsafeWrap(
                column.array(row), column.start(row), column.end(row) - column.start(row));
        if (value.isEmpty() || value.byteAt(0) == '"' || value.equals(NULL)) {
            return true;
        }
        // In a JSON column, "1" and 1 are two values.
        return types[0] == Term.Type.JSON
                && ("-0123456789[{".indexOf(value.byteAt(0)) >= 0 || BOOLEANS.contains(value));
    }

    /** Equal numbers are spelled alike, and containers, which are compared by their source, keep it. */
    private void spell(Term.Type type, Column column, int row) {
        if (column.kind(row) > Kind.TEXT) {
            text.put(column.array(row), column.start(row), column.end(row));
        } else if (Kind.isDecimal(column.kind(row))) {
            codec.clear().addKey(column, row);
            RowCodec.read(codec.array(), 0, shortest, 0);
            text.value(type, shortest, 0);
        } else {
            text.value(type, column, row);
        }
    }
}
