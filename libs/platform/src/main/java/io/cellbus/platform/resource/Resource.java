package io.cellbus.platform.resource;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import java.time.Instant;

/**
 * One version of a stored resource.
 *
 * @param id its incarnation: a resource that is deleted and made again has another
 * @param parent the id of the resource that it is deleted with, or 0
 * @param state what the service fixed at its creation, and does not show
 * @param secret its encrypted credentials, or nothing
 */
public record Resource<T extends Message>(
        long id,
        String workspace,
        String name,
        long parent,
        long version,
        T spec,
        ByteString state,
        Instant created,
        ByteString secret) {
    public Resource(
            long id,
            String workspace,
            String name,
            long parent,
            long version,
            T spec,
            ByteString state,
            Instant created) {
        this(id, workspace, name, parent, version, spec, state, created, ByteString.EMPTY);
    }

    public String etag() {
        return Long.toString(id, Character.MAX_RADIX) + "-" + version;
    }

    public Timestamp createTime() {
        return Timestamps.fromMillis(created.toEpochMilli());
    }
}
