package io.cellbus.client;

import io.cellbus.api.grpc.MessageRpcs;
import io.cellbus.api.v1.CancelScheduledRequest;
import io.cellbus.api.v1.ListScheduledRequest;
import io.cellbus.api.v1.MessageStatus;
import io.cellbus.api.v1.MessageStatusRequest;
import io.cellbus.api.v1.ScheduledPage;
import java.util.Objects;
import java.util.stream.Stream;

/** Single messages of one topic, after they are published. Each call waits for its reply. */
public final class Messages {
    private static final int PAGE_SIZE = 1000;

    private final Cellbus cell;
    private final String topic;

    Messages(Cellbus cell, String topic) {
        this.cell = cell;
        this.topic = topic;
    }

    public MessageStatus status(int partition, long offset) {
        return status(MessageStatusRequest.newBuilder()
                .setPartition(partition)
                .setOffset(offset)
                .build());
    }

    /** Of the newest message with the id. */
    public MessageStatus status(String id) {
        return status(MessageStatusRequest.newBuilder().setId(id).build());
    }

    /** With the subscriptions of all pages. */
    public MessageStatus status(MessageStatusRequest request) {
        MessageStatusRequest.Builder next = request.toBuilder().setTopic(topic).setPageSize(PAGE_SIZE);
        MessageStatus.Builder all = cell.callAndWait(MessageRpcs.GET_MESSAGE_STATUS, next.build()).toBuilder();
        next.clearId().clearPublishedBefore().setPartition(all.getPartition()).setOffset(all.getOffset());
        while (!all.getNextPageToken().isEmpty()) {
            MessageStatus page = cell.callAndWait(
                    MessageRpcs.GET_MESSAGE_STATUS,
                    next.setPageToken(all.getNextPageToken()).build());
            all.addAllSubscriptions(page.getSubscriptionsList()).setNextPageToken(page.getNextPageToken());
        }
        return all.build();
    }

    /** Those whose delivery time is still to come, soonest first. Further pages are fetched as the stream is read. */
    public Stream<Received> scheduled() {
        return Stream.iterate(
                        scheduledFrom(""),
                        Objects::nonNull,
                        page -> page.getNextPageToken().isEmpty() ? null : scheduledFrom(page.getNextPageToken()))
                .flatMap(page -> page.getMessagesList().stream())
                .map(Received::of);
    }

    private ScheduledPage scheduledFrom(String token) {
        return cell.callAndWait(
                MessageRpcs.LIST_SCHEDULED,
                ListScheduledRequest.newBuilder()
                        .setTopic(topic)
                        .setPageSize(PAGE_SIZE)
                        .setPageToken(token)
                        .build());
    }

    /** Keeps a scheduled message from every subscription, or throws WRONG_STATE if it is not pending. */
    public void cancel(int partition, long offset) {
        cancel(CancelScheduledRequest.newBuilder().setPartition(partition).setOffset(offset));
    }

    public void cancel(String id) {
        cancel(CancelScheduledRequest.newBuilder().setId(id));
    }

    private void cancel(CancelScheduledRequest.Builder request) {
        cell.callAndWait(MessageRpcs.CANCEL_SCHEDULED, request.setTopic(topic).build());
    }
}
