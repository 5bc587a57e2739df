package io.cellbus.platform.resource;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import org.jspecify.annotations.Nullable;

/**
 * A resource to save. Only the spec changes one that exists.
 *
 * @param lookup a second, cell-wide key to find it by
 */
public record Draft<T extends Message>(
        T spec, long parent, ByteString state, @Nullable String lookup) {

    public Draft(T spec, long parent) {
        this(spec, parent, ByteString.EMPTY, null);
    }
}
