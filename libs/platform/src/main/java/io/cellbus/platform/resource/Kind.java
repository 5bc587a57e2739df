package io.cellbus.platform.resource;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import org.jspecify.annotations.Nullable;

/**
 * A kind of resource. The fields {@code etag} and {@code status} of its message are not stored.
 *
 * @param name stored with each resource, so it never changes
 */
public record Kind<T extends Message>(String name, T prototype) {

    public CellbusException notFound(String resource) {
        return Reason.NOT_FOUND.because("There is no " + name + " \"" + resource + "\".");
    }

    /** An empty etag asks for nothing. */
    public void requireEtag(@Nullable Resource<?> current, String etag) {
        if (!etag.isEmpty() && (current == null || !current.etag().equals(etag))) {
            throw Reason.ETAG_MISMATCH.because(
                    "The " + name + " has changed or gone since that etag. Get it again, or leave the etag out.");
        }
    }
}
