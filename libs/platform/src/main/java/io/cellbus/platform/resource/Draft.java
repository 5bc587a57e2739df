package io.cellbus.platform.resource;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import org.jspecify.annotations.Nullable;

/**
 * A resource to save. Only the spec and the secret change one that exists.
 *
 * @param lookup a second, cell-wide key to find it by
 * @param secret its encrypted credentials, or nothing
 */
public record Draft<T extends Message>(
        T spec, long parent, ByteString state, @Nullable String lookup, ByteString secret) {
    public Draft(T spec, long parent, ByteString state, @Nullable String lookup) {
        this(spec, parent, state, lookup, ByteString.EMPTY);
    }

    public Draft(T spec, long parent) {
        this(spec, parent, ByteString.EMPTY, null);
    }

    public Draft<T> withSecret(ByteString envelope) {
        return new Draft<>(spec, parent, state, lookup, envelope);
    }
}
