package io.cellbus.expr.function;

import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.CodePoints;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.Slice;
import io.cellbus.expr.vector.TextBuilder;

/** Changes case one character for one, in no language's particular way. */
enum LetterCase implements RowFunction.Kernel, TextBuilder.Rewriting {
    UPPER,
    LOWER,
    /** The same for letters that differ only in case. */
    FOLDED;

    int change(int character) {
        return switch (this) {
            case UPPER -> Character.toUpperCase(character);
            case LOWER -> Character.toLowerCase(character);
            case FOLDED -> Character.toLowerCase(Character.toUpperCase(character));
        };
    }

    @Override
    public void apply(Call call) {
        Slice text = call.text(0);
        TextBuilder result = call.beginText();
        if (text.isAscii()) {
            result.append(text.array(), text.start(), text.end(), this);
        } else {
            appendChanged(text, result);
        }
        call.giveText();
    }

    private void appendChanged(Slice text, TextBuilder result) {
        result.reserve(text.length());
        for (int at = text.start(); at < text.end(); ) {
            int character = CodePoints.at(text, at);
            if (character == CodePoints.MALFORMED) {
                result.append(text.array(), at, at + 1);
            } else {
                result.appendCodePoint(change(character));
            }
            at += CodePoints.width(character);
        }
    }

    @Override
    public int rewrite(byte[] ascii, int from, int to, byte[] target, int at) {
        int first = this == UPPER ? 'a' : 'A';
        for (int i = 0; i < to - from; i++) {
            byte character = ascii[from + i];
            target[at + i] = character >= first && character < first + 26 ? (byte) (character ^ 0x20) : character;
        }
        return at + to - from;
    }
}
