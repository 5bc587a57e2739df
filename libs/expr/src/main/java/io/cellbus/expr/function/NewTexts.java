package io.cellbus.expr.function;

import static io.cellbus.api.stored.Term.Type.INTEGER;
import static io.cellbus.api.stored.Term.Type.TEXT;

import com.google.common.math.LongMath;
import io.cellbus.api.stored.Term;
import io.cellbus.expr.vector.Call;
import io.cellbus.expr.vector.Constant;
import io.cellbus.expr.vector.Operation;
import io.cellbus.expr.vector.RowFunction;
import io.cellbus.expr.vector.Slice;
import io.cellbus.expr.vector.TextBuilder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The functions that make new text, within what each row may hold. */
final class NewTexts {
    private NewTexts() {}

    static Operation build(Arguments arguments) {
        boolean before = arguments.function() == Term.Function.LPAD;
        return switch (arguments.function()) {
            case CONCAT -> RowFunction.of(TEXT, NewTexts::concat, allAsText(arguments.requireAtLeast(1)));
            case CONCAT_WS -> RowFunction.takingNulls(TEXT, NewTexts::join, allAsText(arguments.requireAtLeast(2)));
            case REVERSE -> arguments.apply(TEXT, NewTexts::reverse, TEXT);
            case MD5 -> arguments.apply(TEXT, call -> digest(call, "MD5"), TEXT);
            case SHA256 -> arguments.apply(TEXT, call -> digest(call, "SHA-256"), TEXT);
            case UPPER -> arguments.apply(TEXT, LetterCase.UPPER, TEXT);
            case LOWER -> arguments.apply(TEXT, LetterCase.LOWER, TEXT);
            case REPLACE -> arguments.apply(TEXT, NewTexts::replace, TEXT, TEXT, TEXT);
            case REPEAT -> arguments.apply(TEXT, NewTexts::repeat, TEXT, INTEGER);
            default ->
                arguments.withDefault(3, Constant.of(" ")).apply(TEXT, call -> pad(call, before), TEXT, INTEGER, TEXT);
        };
    }

    private static Operation[] allAsText(Arguments arguments) {
        return arguments.all().stream()
                .map(value -> arguments.cast(value, TEXT))
                .toArray(Operation[]::new);
    }

    private static void join(Call call) {
        if (call.column(0).isNull(call.row())) {
            return;
        }
        TextBuilder result = call.beginText();
        boolean first = true;
        for (int i = 1; i < call.count(); i++) {
            if (!call.column(i).isNull(call.row())) {
                if (!first) {
                    result.append(call.text(0));
                }
                result.append(call.text(i));
                first = false;
            }
        }
        call.giveText();
    }

    private static void reverse(Call call) {
        Slice text = call.text(0);
        TextBuilder result = call.beginText();
        result.reserve(text.length());
        for (int end = text.end(); end > text.start(); end = text.previous(end)) {
            result.append(text.array(), text.previous(end), end);
        }
        call.giveText();
    }

    private static void digest(Call call, String algorithm) {
        Slice text = call.text(0);
        call.spend(text.length());
        try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            digest.update(text.array(), text.start(), text.length());
            call.giveString(HexFormat.of().formatHex(digest.digest()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void concat(Call call) {
        long length = 0;
        for (int i = 0; i < call.count(); i++) {
            length += call.text(i).length();
        }
        TextBuilder result = call.beginText();
        result.reserve(length);
        for (int i = 0; i < call.count(); i++) {
            result.append(call.text(i));
        }
        call.giveText();
    }

    private static void replace(Call call) {
        Slice text = call.text(0);
        Slice sought = call.text(1);
        int found = sought.length() == 0 ? -1 : text.find(sought, text.start());
        if (found < 0) {
            call.giveArgument(0);
            return;
        }
        TextBuilder result = call.beginText();
        int done = text.start();
        for (; found >= 0; found = text.find(sought, done)) {
            result.append(text.array(), done, found);
            result.append(call.text(2));
            done = found + sought.length();
        }
        result.append(text.array(), done, text.end());
        call.giveText();
    }

    private static void repeat(Call call) {
        appendTimes(call.beginText(), call.text(0), call.getLong(1));
        call.giveText();
    }

    private static void appendTimes(TextBuilder result, Slice text, long times) {
        if (text.length() > 0 && times > 0) {
            result.reserve(LongMath.saturatedMultiply(times, text.length()));
            for (long i = 0; i < times; i++) {
                result.append(text);
            }
        }
    }

    private static void pad(Call call, boolean before) {
        Slice text = call.text(0);
        Slice padding = call.text(2);
        long length = Math.max(call.getLong(1), 0);
        long missing = length - text.characters();
        if (missing <= 0 || padding.length() == 0) {
            call.givePart(text, text.start(), text.advance(text.start(), length));
            return;
        }
        TextBuilder result = call.beginText();
        if (!before) {
            result.append(text);
        }
        int characters = padding.characters();
        appendTimes(result, padding, missing / characters);
        result.append(padding.array(), padding.start(), padding.advance(padding.start(), missing % characters));
        if (before) {
            result.append(text);
        }
        call.giveText();
    }
}
