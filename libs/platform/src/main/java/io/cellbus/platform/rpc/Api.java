package io.cellbus.platform.rpc;

import java.util.List;

/** A bean that implements RPCs. Each is served over gRPC and, if its proto gives an HTTP rule, over REST. */
public interface Api {
    List<Endpoint<?, ?>> endpoints();
}
