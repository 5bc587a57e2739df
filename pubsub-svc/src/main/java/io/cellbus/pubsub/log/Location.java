package io.cellbus.pubsub.log;

import io.cellbus.api.batch.Region;
import io.vertx.core.buffer.Buffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Where the bytes of a hot batch are. */
public sealed interface Location {
    int size();

    record Inline(Region bytes) implements Location {
        @Override
        public int size() {
            return bytes.length();
        }
    }

    record InObject(UUID object, int offset, int size) implements Location {}

    static Location of(@Nullable UUID object, int offset, int size, @Nullable Buffer data) {
        return object != null
                ? new InObject(object, offset, size)
                : new Inline(Region.of(data == null ? new byte[0] : data.getBytes()));
    }
}
