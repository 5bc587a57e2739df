package io.cellbus.platform.resource;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import io.cellbus.api.Reason;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** Page tokens that are a few numbers. */
public final class PageTokens {
    private PageTokens() {}

    public static String of(long... numbers) {
        return Longs.join(".", numbers);
    }

    /** None of them is negative. */
    public static List<Long> parse(String token, int count) {
        List<Long> numbers = Splitter.on('.')
                .limit(count)
                .splitToStream(token)
                .map(part -> Objects.requireNonNullElse(Longs.tryParse(part), -1L))
                .toList();
        if (numbers.size() != count || Collections.min(numbers) < 0) {
            throw Reason.INVALID_ARGUMENT.because("pageToken must be the nextPageToken of an earlier page.");
        }
        return numbers;
    }
}
