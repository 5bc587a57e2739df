package io.cellbus.routing.topology;

import io.cellbus.api.grpc.Frames;
import io.cellbus.api.stored.Expression;
import io.cellbus.api.stored.Principal;
import io.cellbus.api.stored.StoredRoute;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.Exchange;
import io.cellbus.expr.Condition;
import org.jspecify.annotations.Nullable;

/** A binding as it was in some versions of a {@link Topology}. Each is equal only to itself. */
public final class Route {
    static final long NEVER = Long.MAX_VALUE;

    final long added;
    final long bindingId;
    final long exchange;
    long removed = NEVER;
    private final Exchange.Type exchangeType;
    private final int bytes;
    private final Binding binding;
    private final long toExchange;
    private final Principal principal;
    private final @Nullable Condition filter;

    Route(long added, long bindingId, long exchange, StoredRoute stored) {
        this.added = added;
        this.bindingId = bindingId;
        this.exchange = exchange;
        this.exchangeType = Exchange.Type.forNumber(stored.getExchangeType());
        this.bytes = stored.getSerializedSize();
        this.binding =
                Frames.decode(Binding.getDefaultInstance(), stored.getBinding().toByteArray());
        this.toExchange = stored.getToExchange();
        this.principal = stored.getPrincipal();
        this.filter = stored.getFilter().isEmpty()
                ? null
                : Condition.of(Frames.decode(
                        Expression.getDefaultInstance(), stored.getFilter().toByteArray()));
    }

    public Binding binding() {
        return binding;
    }

    /** The id of the exchange that it leads to, or 0 if it leads to a topic. */
    public long toExchange() {
        return toExchange;
    }

    public Exchange.Type exchangeType() {
        return exchangeType;
    }

    /** As stored. */
    public int bytes() {
        return bytes;
    }

    public Principal principal() {
        return principal;
    }

    public @Nullable Condition filter() {
        return filter;
    }

    boolean isIn(long version) {
        return added <= version && version < removed;
    }
}
