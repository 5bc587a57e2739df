package io.cellbus.cell.resources;

import com.google.protobuf.Message;

/**
 * One resource of a manifest.
 *
 * @param place where it starts, for errors
 */
record Document(Kind kind, Message resource, String place) {
    String name() {
        return Fields.text(resource, Fields.NAME);
    }

    String workspace() {
        return Fields.text(resource, Fields.WORKSPACE);
    }

    String title() {
        return kind.noun() + " " + name();
    }
}
