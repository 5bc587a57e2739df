package io.cellbus.engine.sink;

import com.google.protobuf.ByteString;
import io.cellbus.api.batch.Region;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the rows that a result holds now, in the order in which they first came. For one thread. */
public final class FinalRows implements Output {
    private final List<String> appended = new ArrayList<>();
    private final Map<ByteString, ByteString> keyed = new LinkedHashMap<>();
    private final List<String> warnings = new ArrayList<>();
    private final int maxWarnings;
    private long bytes;

    public FinalRows(int maxWarnings) {
        this.maxWarnings = maxWarnings;
    }

    /** Each is a JSON object. */
    public List<String> rows() {
        return Stream.concat(appended.stream(), keyed.values().stream().map(ByteString::toStringUtf8))
                .toList();
    }

    public int count() {
        return appended.size() + keyed.size();
    }

    /** Of the rows' JSON. */
    public long bytes() {
        return bytes;
    }

    /** Tells of the first rejections. */
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    @Override
    public void append(byte[] array, int start, int length) {
        appended.add(new String(array, start, length, StandardCharsets.UTF_8));
        bytes += length;
    }

    @Override
    public void upsert(Region key, Region json) {
        bytes += json.length() - sizeOf(keyed.put(copyOf(key), copyOf(json)));
    }

    @Override
    public void delete(Region key) {
        bytes -= sizeOf(keyed.remove(key.toByteString()));
    }

    @Override
    public void reject(Rejection rejection) {
        if (warnings.size() < maxWarnings) {
            warnings.add(rejection.describe());
        }
    }

    private static ByteString copyOf(Region region) {
        return ByteString.copyFrom(region.array(), region.start(), region.length());
    }

    private static int sizeOf(@Nullable ByteString row) {
        return row == null ? 0 : row.size();
    }
}
