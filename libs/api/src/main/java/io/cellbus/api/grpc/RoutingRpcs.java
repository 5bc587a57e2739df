package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Empty;
import io.cellbus.api.v1.Binding;
import io.cellbus.api.v1.BindingPage;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.Exchange;
import io.cellbus.api.v1.ExchangePage;
import io.cellbus.api.v1.ExplainRequest;
import io.cellbus.api.v1.Explanation;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.RoutingProto;

/** The methods of cellbus.v1.Routing. */
public final class RoutingRpcs {
    private static final ServiceDescriptor SERVICE =
            RoutingProto.getDescriptor().findServiceByName("Routing");

    public static final Rpc<Exchange, Exchange> PUT_EXCHANGE =
            Rpc.of(SERVICE, "PutExchange", Exchange.getDefaultInstance(), Exchange.getDefaultInstance());
    public static final Rpc<GetRequest, Exchange> GET_EXCHANGE =
            Rpc.of(SERVICE, "GetExchange", GetRequest.getDefaultInstance(), Exchange.getDefaultInstance());
    public static final Rpc<ListRequest, ExchangePage> LIST_EXCHANGES =
            Rpc.of(SERVICE, "ListExchanges", ListRequest.getDefaultInstance(), ExchangePage.getDefaultInstance());
    public static final Rpc<DeleteRequest, Empty> DELETE_EXCHANGE =
            Rpc.of(SERVICE, "DeleteExchange", DeleteRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<Binding, Binding> PUT_BINDING =
            Rpc.of(SERVICE, "PutBinding", Binding.getDefaultInstance(), Binding.getDefaultInstance());
    public static final Rpc<GetRequest, Binding> GET_BINDING =
            Rpc.of(SERVICE, "GetBinding", GetRequest.getDefaultInstance(), Binding.getDefaultInstance());
    public static final Rpc<ListRequest, BindingPage> LIST_BINDINGS =
            Rpc.of(SERVICE, "ListBindings", ListRequest.getDefaultInstance(), BindingPage.getDefaultInstance());
    public static final Rpc<DeleteRequest, Empty> DELETE_BINDING =
            Rpc.of(SERVICE, "DeleteBinding", DeleteRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<ExplainRequest, Explanation> EXPLAIN =
            Rpc.of(SERVICE, "Explain", ExplainRequest.getDefaultInstance(), Explanation.getDefaultInstance());

    private RoutingRpcs() {}
}
