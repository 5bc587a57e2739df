package io.cellbus.routing.catalog;

import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.Exchange;
import io.cellbus.platform.resource.Kind;

/** The kinds of resource that this service keeps. */
public final class Kinds {
    public static final Kind<Exchange> EXCHANGE = new Kind<>("exchange", Exchange.getDefaultInstance());

    /** It belongs to its exchange. */
    public static final Kind<Binding> BINDING = new Kind<>("binding", Binding.getDefaultInstance());

    private Kinds() {}
}
