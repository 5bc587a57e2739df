package io.cellbus.api.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.cellbus.api.v1.CancelScheduledRequest;
import io.cellbus.api.v1.CancelScheduledResponse;
import io.cellbus.api.v1.ListScheduledRequest;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.MessageStatusRequest;
import io.cellbus.api.v1.MessagesProto;
import io.cellbus.api.v1.ScheduledPage;

/** The methods of cellbus.v1.Messages. */
public final class MessageRpcs {
    private static final ServiceDescriptor SERVICE =
            MessagesProto.getDescriptor().findServiceByName("Messages");

    public static final Rpc<MessageStatusRequest, MessageStatus> GET_MESSAGE_STATUS = Rpc.of(
            SERVICE, "GetMessageStatus", MessageStatusRequest.getDefaultInstance(), MessageStatus.getDefaultInstance());
    public static final Rpc<ListScheduledRequest, ScheduledPage> LIST_SCHEDULED = Rpc.of(
            SERVICE, "ListScheduled", ListScheduledRequest.getDefaultInstance(), ScheduledPage.getDefaultInstance());
    public static final Rpc<CancelScheduledRequest, CancelScheduledResponse> CANCEL_SCHEDULED = Rpc.of(
            SERVICE,
            "CancelScheduled",
            CancelScheduledRequest.getDefaultInstance(),
            CancelScheduledResponse.getDefaultInstance());

    private MessageRpcs() {}
}
