package io.cellbus.api;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.util.Map;
import java.util.Optional;

/** Where a message was before it was set aside. Its copy tells in three headers, whose names share a prefix. */
public record Origin(String topic, int partition, long offset) {
    public static Optional<Origin> of(Message copy, String prefix) {
        String topic = copy.headers().get(prefix + "topic");
        Integer partition = Ints.tryParse(copy.headers().getOrDefault(prefix + "partition", ""));
        Long offset = Longs.tryParse(copy.headers().getOrDefault(prefix + "offset", ""));
        return topic == null || partition == null || offset == null
                ? Optional.empty()
                : Optional.of(new Origin(topic, partition, offset));
    }

    public void addTo(Map<String, String> headers, String prefix) {
        headers.put(prefix + "topic", topic);
        headers.put(prefix + "partition", Integer.toString(partition));
        headers.put(prefix + "offset", Long.toString(offset));
    }
}
