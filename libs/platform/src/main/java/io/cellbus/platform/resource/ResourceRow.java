package io.cellbus.platform.resource;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.cellbus.api.grpc.Frames;
import io.cellbus.platform.RandomIds;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row of the resource table. Each service has one entity that extends this and names its schema. */
@MappedSuperclass
public abstract class ResourceRow {
    @Id
    private long id;

    private String workspace;

    @SuppressWarnings("UnusedVariable") // Queries select on it.
    private String kind;

    private String name;
    private @Nullable Long parent;
    private long version;
    private byte[] spec;
    private byte[] state;
    private byte @Nullable [] secret;

    @SuppressWarnings("UnusedVariable") // Queries select on it.
    private @Nullable String lookup;

    private Instant created;

    void create(Kind<?> kind, String workspace, String name, Draft<?> draft) {
        this.id = RandomIds.next();
        this.workspace = workspace;
        this.kind = kind.name();
        this.name = name;
        this.parent = draft.parent() == 0 ? null : draft.parent();
        this.version = 1;
        this.spec = encode(draft.spec());
        this.state = draft.state().toByteArray();
        this.secret = secretOf(draft);
        this.lookup = draft.lookup();
        this.created = Instant.now();
    }

    /** Returns whether anything changed. */
    boolean update(Draft<?> draft) {
        byte[] updated = encode(draft.spec());
        if (Arrays.equals(updated, spec) && Arrays.equals(secretOf(draft), secret)) {
            return false;
        }
        spec = updated;
        secret = secretOf(draft);
        version++;
        return true;
    }

    <T extends Message> Resource<T> as(Kind<T> kind) {
        return new Resource<>(
                id,
                workspace,
                name,
                parent == null ? 0 : parent,
                version,
                Frames.decode(kind.prototype(), spec),
                ByteString.copyFrom(state),
                created,
                secret == null ? ByteString.EMPTY : ByteString.copyFrom(secret));
    }

    private static byte[] encode(Message spec) {
        Message.Builder stored = spec.toBuilder();
        Stream.of("etag", "status")
                .map(spec.getDescriptorForType()::findFieldByName)
                .filter(Objects::nonNull)
                .forEach(stored::clearField);
        return stored.build().toByteArray();
    }

    private static byte @Nullable [] secretOf(Draft<?> draft) {
        return draft.secret().isEmpty() ? null : draft.secret().toByteArray();
    }
}
