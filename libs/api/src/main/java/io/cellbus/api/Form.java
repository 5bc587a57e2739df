package io.cellbus.api;

/** How a payload was sent, and so how it is read back. The ordinals are part of the batch format. */
public enum Form {
    BYTES,
    TEXT,
    JSON
}
