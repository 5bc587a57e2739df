package io.cellbus.platform.rpc;

/** A REST request, for the few handlers that read or write their own JSON. */
public interface RestRequest<Q> {
    /** The request with only its path and query filled in. */
    Q parameters();

    /** The request with its body parsed too. */
    Q message();

    byte[] body();

    /** In lower case and without parameters; empty if none was sent. */
    String mediaType();
}
