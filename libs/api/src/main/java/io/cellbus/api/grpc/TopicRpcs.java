package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Empty;
import io.cellbus.api.v1.AppendRequest;
import io.cellbus.api.v1.AppendResponse;
import io.cellbus.api.v1.CloseTopicRequest;
import io.cellbus.api.v1.CloseTopicResponse;
import io.cellbus.api.v1.DeleteClosedTopicRequest;
import io.cellbus.api.v1.DeleteRequest;
import io.cellbus.api.v1.EndsRequest;
import io.cellbus.api.v1.ExchangePublishRequest;
import io.cellbus.api.v1.FetchRequest;
import io.cellbus.api.v1.FetchResponse;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.ListRequest;
import io.cellbus.api.v1.PublishRequest;
import io.cellbus.api.v1.PublishResponse;
import io.cellbus.api.v1.ReadRequest;
import io.cellbus.api.v1.ReadResponse;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.TopicEnds;
import io.cellbus.api.v1.TopicPage;
import io.cellbus.api.v1.TopicsProto;

/** The methods of cellbus.v1.Topics. */
public final class TopicRpcs {
    private static final ServiceDescriptor SERVICE = TopicsProto.getDescriptor().findServiceByName("Topics");

    public static final Rpc<Topic, Topic> PUT_TOPIC =
            Rpc.of(SERVICE, "PutTopic", Topic.getDefaultInstance(), Topic.getDefaultInstance());
    public static final Rpc<GetRequest, Topic> GET_TOPIC =
            Rpc.of(SERVICE, "GetTopic", GetRequest.getDefaultInstance(), Topic.getDefaultInstance());
    public static final Rpc<ListRequest, TopicPage> LIST_TOPICS =
            Rpc.of(SERVICE, "ListTopics", ListRequest.getDefaultInstance(), TopicPage.getDefaultInstance());
    public static final Rpc<DeleteRequest, Empty> DELETE_TOPIC =
            Rpc.of(SERVICE, "DeleteTopic", DeleteRequest.getDefaultInstance(), Empty.getDefaultInstance());
    public static final Rpc<PublishRequest, PublishResponse> PUBLISH =
            Rpc.of(SERVICE, "Publish", PublishRequest.getDefaultInstance(), PublishResponse.getDefaultInstance());
    public static final Rpc<ReadRequest, ReadResponse> READ =
            Rpc.of(SERVICE, "Read", ReadRequest.getDefaultInstance(), ReadResponse.getDefaultInstance());
    public static final Rpc<AppendRequest, AppendResponse> APPEND =
            Rpc.of(SERVICE, "Append", AppendRequest.getDefaultInstance(), AppendResponse.getDefaultInstance());
    public static final Rpc<FetchRequest, FetchResponse> FETCH =
            Rpc.of(SERVICE, "Fetch", FetchRequest.getDefaultInstance(), FetchResponse.getDefaultInstance());
    public static final Rpc<ExchangePublishRequest, PublishResponse> PUBLISH_TO_EXCHANGE = Rpc.of(
            SERVICE,
            "PublishToExchange",
            ExchangePublishRequest.getDefaultInstance(),
            PublishResponse.getDefaultInstance());
    public static final Rpc<EndsRequest, TopicEnds> GET_ENDS =
            Rpc.of(SERVICE, "GetEnds", EndsRequest.getDefaultInstance(), TopicEnds.getDefaultInstance());
    public static final Rpc<Topic, Topic> ENSURE_TOPIC =
            Rpc.of(SERVICE, "EnsureTopic", Topic.getDefaultInstance(), Topic.getDefaultInstance());
    public static final Rpc<CloseTopicRequest, CloseTopicResponse> CLOSE_TOPIC = Rpc.of(
            SERVICE, "CloseTopic", CloseTopicRequest.getDefaultInstance(), CloseTopicResponse.getDefaultInstance());

    public static final Rpc<DeleteClosedTopicRequest, Empty> DELETE_CLOSED_TOPIC = Rpc.of(
            SERVICE, "DeleteClosedTopic", DeleteClosedTopicRequest.getDefaultInstance(), Empty.getDefaultInstance());

    private TopicRpcs() {}
}
