package io.cellbus.e2e.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.rpc.ErrorInfo;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.grpc.SubscriptionRpcs;
import io.cellbus.api.grpc.TopicRpcs;
import io.cellbus.api.v1.AckRequest;
import io.cellbus.api.v1.GetRequest;
import io.cellbus.api.v1.PublishRequest;
import io.cellbus.api.v1.PullRequest;
import io.cellbus.api.v1.Stored;
import io.cellbus.api.v1.Subscription;
import io.cellbus.api.v1.Topic;
import io.cellbus.api.v1.TopicMessage;
import io.cellbus.e2e.fixture.Grpc;
import io.cellbus.e2e.fixture.Protos;
import io.cellbus.e2e.fixture.Replies;
import io.cellbus.e2e.fixture.SharedCellTest;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.protobuf.StatusProto;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServiceResponse;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What any gRPC client or tool expects. */
class StandardGrpcTest extends SharedCellTest {
    private Grpc grpc;

    @BeforeEach
    void connect() {
        grpc = new Grpc(api);
        grpc.call(
                TopicRpcs.PUT_TOPIC,
                Topic.newBuilder().setWorkspace(api.workspace()).setName("t").build());
    }

    @AfterEach
    void close() {
        grpc.close();
    }

    @Test
    void unaryCallsPublishPullAndAck() {
        String workspace = api.workspace();
        grpc.call(
                SubscriptionRpcs.PUT_SUBSCRIPTION,
                Subscription.newBuilder()
                        .setWorkspace(workspace)
                        .setName("s")
                        .setTopic("t")
                        .build());
        TopicMessage sent = TopicMessage.newBuilder()
                .setKey("k")
                .putHeaders("h", "v")
                .setJson("{\"n\": 9007199254740993}")
                .build();
        assertThat(grpc.call(TopicRpcs.PUBLISH, publish(sent)).getResultsCount())
                .isEqualTo(1);

        TopicMessage pulled = grpc.call(
                        SubscriptionRpcs.PULL,
                        PullRequest.newBuilder()
                                .setWorkspace(workspace)
                                .setSubscription("s")
                                .build())
                .getMessages(0);
        assertThat(pulled.toBuilder()
                        .clearPublishTime()
                        .clearAckId()
                        .clearAttempt()
                        .build())
                .isEqualTo(sent);
        grpc.call(
                SubscriptionRpcs.ACK,
                AckRequest.newBuilder()
                        .setWorkspace(workspace)
                        .setSubscription("s")
                        .addAckIds(pulled.getAckId())
                        .build());
        assertThat(api.lag("s")).isZero();
    }

    @Test
    void anErrorCarriesTheSameAsOverRest() throws Exception {
        GetRequest absent = GetRequest.newBuilder()
                .setWorkspace(api.workspace())
                .setName("absent")
                .build();
        String detail = Replies.refused(api.get("/topics/absent"), Reason.NOT_FOUND);
        assertThat(Grpc.refused(() -> grpc.call(TopicRpcs.GET_TOPIC, absent), Reason.NOT_FOUND)
                        .getDetail())
                .isEqualTo(detail);

        StatusRuntimeException failure =
                assertThrows(StatusRuntimeException.class, () -> grpc.call(TopicRpcs.GET_TOPIC, absent));
        assertThat(failure.getStatus().getDescription()).isEqualTo(detail);
        assertThat(StatusProto.fromThrowable(failure)
                        .getDetails(0)
                        .unpack(ErrorInfo.class)
                        .getReason())
                .isEqualTo("NOT_FOUND");
    }

    @Test
    void aRefusedPublishStoresNothingAndLeavesTheConnectionUsable() throws Exception {
        TopicMessage fine = TopicMessage.newBuilder().setText("fine").build();
        PublishRequest notJson =
                publish(fine, TopicMessage.newBuilder().setJson("{").build());
        TopicMessage large = TopicMessage.newBuilder()
                .setBase64(ByteString.copyFrom(new byte[Limits.PAYLOAD_BYTES]))
                .build();

        assertThat(Grpc.refused(() -> grpc.call(TopicRpcs.PUBLISH, notJson), Reason.INVALID_ARGUMENT)
                        .getStored())
                .isEqualTo(Stored.NO);
        Grpc.refused(() -> grpc.call(TopicRpcs.PUBLISH, publish(large, large, large)), Reason.TOO_LARGE);
        assertThat(grpc.call(TopicRpcs.PUBLISH, publish(fine)).getResults(0).getOffset())
                .isZero();
    }

    @Test
    void anUnknownMethodIsUnimplemented() {
        var unknown = HealthGrpc.getCheckMethod().toBuilder()
                .setFullMethodName("cellbus.v1.Topics/Unknown")
                .build();
        StatusRuntimeException failure = assertThrows(
                StatusRuntimeException.class, () -> grpc.open(unknown).ask(HealthCheckRequest.getDefaultInstance()));
        assertThat(failure.getStatus().getCode()).isEqualTo(Status.Code.UNIMPLEMENTED);
    }

    @Test
    void healthIsServingWithoutAToken() {
        try (Grpc anonymous = new Grpc(api.as(null))) {
            var health = HealthGrpc.newBlockingStub(anonymous.channel());
            assertThat(health.check(HealthCheckRequest.getDefaultInstance()).getStatus())
                    .isEqualTo(ServingStatus.SERVING);
        }
    }

    @Test
    void reflectionGivesEnoughToRebuildEveryService() throws Exception {
        List<String> names =
                Protos.services().map(ServiceDescriptor::getFullName).toList();
        assertThat(grpc.reflect(ServerReflectionRequest.newBuilder().setListServices(""))
                        .getListServicesResponse()
                        .getServiceList())
                .extracting(ServiceResponse::getName)
                .containsAll(names);
        for (String name : names) {
            assertThat(rebuild(ServerReflectionRequest.newBuilder().setFileContainingSymbol(name))
                            .getServices())
                    .extracting(ServiceDescriptor::getFullName)
                    .contains(name);
        }
    }

    private FileDescriptor rebuild(ServerReflectionRequest.Builder request) throws Exception {
        FileDescriptorProto file = FileDescriptorProto.parseFrom(
                grpc.reflect(request).getFileDescriptorResponse().getFileDescriptorProto(0));
        List<FileDescriptor> imports = new ArrayList<>();
        for (String name : file.getDependencyList()) {
            imports.add(rebuild(ServerReflectionRequest.newBuilder().setFileByFilename(name)));
        }
        return FileDescriptor.buildFrom(file, imports.toArray(FileDescriptor[]::new));
    }

    private PublishRequest publish(TopicMessage... messages) {
        return PublishRequest.newBuilder()
                .setWorkspace(api.workspace())
                .setTopic("t")
                .addAllMessages(List.of(messages))
                .build();
    }
}
