package io.cellbus.expr.json;

import io.cellbus.expr.vector.CodePoints;
import java.util.HexFormat;

/** Turns the source of a valid JSON string into UTF-8, which is never longer. */
final class JsonEscapes {
    private static final int UNIT_BYTES = 6;

    private JsonEscapes() {}

    /** Returns where the output ends. Half a surrogate pair becomes U+FFFD. */
    static int unescape(byte[] source, int from, int to, byte[] target, int targetStart) {
        int out = targetStart;
        int at = from;
        while (at < to) {
            if (source[at] != '\\') {
                target[out++] = source[at++];
            } else if (source[at + 1] != 'u') {
                target[out++] = escaped(source[at + 1]);
                at += 2;
            } else {
                char unit = unit(source, at);
                at += UNIT_BYTES;
                int character = Character.isSurrogate(unit) ? CodePoints.REPLACEMENT : unit;
                boolean followed = at < to && source[at] == '\\' && source[at + 1] == 'u';
                if (followed && Character.isSurrogatePair(unit, unit(source, at))) {
                    character = Character.toCodePoint(unit, unit(source, at));
                    at += UNIT_BYTES;
                }
                out = CodePoints.write(character, target, out);
            }
        }
        return out;
    }

    private static byte escaped(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            default -> letter;
        };
    }

    private static char unit(byte[] source, int escape) {
        int unit = 0;
        for (int at = escape + 2; at < escape + UNIT_BYTES; at++) {
            unit = unit << 4 | HexFormat.fromHexDigit(source[at]);
        }
        return (char) unit;
    }
}
