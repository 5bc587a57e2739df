package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Empty;
import io.cellbus.api.v1.AckRequest;
import io.cellbus.api.v1.AckResponse;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.ExtendRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.NackRequest;
import io.cellbus.api.v1.PullBatchesRequest;
import io.cellbus.api.v1.PullRequest;
import io.cellbus.api.v1.PullResponse;
import io.cellbus.api.v1.ReceiveRequest;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.api.v1.RedriveResponse;
import io.cellbus.api.v1.SeekRequest;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.SubscriptionPage;
import io.cellbus.api.v1.SubscriptionsProto;

/** The methods of cellbus.v1.Subscriptions. */
public final class SubscriptionRpcs {
    private static final ServiceDescriptor SERVICE =
            SubscriptionsProto.getDescriptor().findServiceByName("Subscriptions");

    public static final Rpc<Subscription, Subscription> PUT_SUBSCRIPTION =
            Rpc.of(SERVICE, "PutSubscription", Subscription.getDefaultInstance(), Subscription.getDefaultInstance());
    public static final Rpc<GetRequest, Subscription> GET_SUBSCRIPTION =
            Rpc.of(SERVICE, "GetSubscription", GetRequest.getDefaultInstance(), Subscription.getDefaultInstance());
    public static final Rpc<ListRequest, SubscriptionPage> LIST_SUBSCRIPTIONS = Rpc.of(
            SERVICE, "ListSubscriptions", ListRequest.getDefaultInstance(), SubscriptionPage.getDefaultInstance());
    public static final Rpc<DeleteRequest, Empty> DELETE_SUBSCRIPTION =
            Rpc.of(SERVICE, "DeleteSubscription", DeleteRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<PullRequest, PullResponse> PULL =
            Rpc.of(SERVICE, "Pull", PullRequest.getDefaultInstance(), PullResponse.getDefaultInstance());
    public static final Rpc<AckRequest, AckResponse> ACK =
            Rpc.of(SERVICE, "Ack", AckRequest.getDefaultInstance(), AckResponse.getDefaultInstance());
    public static final Rpc<NackRequest, AckResponse> NACK =
            Rpc.of(SERVICE, "Nack", NackRequest.getDefaultInstance(), AckResponse.getDefaultInstance());
    public static final Rpc<ExtendRequest, AckResponse> EXTEND =
            Rpc.of(SERVICE, "Extend", ExtendRequest.getDefaultInstance(), AckResponse.getDefaultInstance());
    public static final Rpc<SeekRequest, Subscription> SEEK =
            Rpc.of(SERVICE, "Seek", SeekRequest.getDefaultInstance(), Subscription.getDefaultInstance());
    public static final Rpc<RedriveRequest, RedriveResponse> REDRIVE =
            Rpc.of(SERVICE, "Redrive", RedriveRequest.getDefaultInstance(), RedriveResponse.getDefaultInstance());
    public static final Rpc<ReceiveRequest, Deliveries> RECEIVE =
            Rpc.of(SERVICE, "Receive", ReceiveRequest.getDefaultInstance(), Deliveries.getDefaultInstance());
    public static final Rpc<PullBatchesRequest, Deliveries> PULL_BATCHES =
            Rpc.of(SERVICE, "PullBatches", PullBatchesRequest.getDefaultInstance(), Deliveries.getDefaultInstance());
    public static final Rpc<SettleRequest, SettleResponse> SETTLE =
            Rpc.of(SERVICE, "Settle", SettleRequest.getDefaultInstance(), SettleResponse.getDefaultInstance());

    private SubscriptionRpcs() {}
}
