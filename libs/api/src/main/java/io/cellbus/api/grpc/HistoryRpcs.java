package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.cellbus.api.v1.EraseRequest;
import io.cellbus.api.v1.Erasure;
import io.cellbus.api.v1.ErasurePage;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.HistoryProto;
import io.cellbus.api.v1.LatestRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.ReadResponse;

/** The methods of cellbus.v1.History. */
public final class HistoryRpcs {
    private static final ServiceDescriptor SERVICE =
            HistoryProto.getDescriptor().findServiceByName("History");

    public static final Rpc<LatestRequest, ReadResponse> GET_LATEST =
            Rpc.of(SERVICE, "GetLatest", LatestRequest.getDefaultInstance(), ReadResponse.getDefaultInstance());
    public static final Rpc<EraseRequest, Erasure> ERASE =
            Rpc.of(SERVICE, "Erase", EraseRequest.getDefaultInstance(), Erasure.getDefaultInstance());
    public static final Rpc<GetRequest, Erasure> GET_ERASURE =
            Rpc.of(SERVICE, "GetErasure", GetRequest.getDefaultInstance(), Erasure.getDefaultInstance());
    public static final Rpc<ListRequest, ErasurePage> LIST_ERASURES =
            Rpc.of(SERVICE, "ListErasures", ListRequest.getDefaultInstance(), ErasurePage.getDefaultInstance());

    private HistoryRpcs() {}
}
