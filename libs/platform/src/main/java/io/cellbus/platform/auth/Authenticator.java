package io.cellbus.platform.auth;

import io.vertx.core.Future;

/** Asked on every call and on every message of a stream, so a known token must be answered from memory. */
public interface Authenticator {
    /** Fails with UNAUTHENTICATED. The caller checks the expiry. */
    Future<Caller> authenticate(String token);
}
