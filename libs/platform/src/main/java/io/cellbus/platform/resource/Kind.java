package io.cellbus.platform.resource;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;

/**
 * A kind of resource. Its message has the fields {@code etag} and {@code status}, which are not stored.
 *
 * @param name stored with each resource, so it never changes
 */
public record Kind<T extends Message>(String name, T prototype) {

    public CellbusException notFound(String resource) {
        return Reason.NOT_FOUND.because("There is no " + name + " \"" + resource + "\".");
    }
}
