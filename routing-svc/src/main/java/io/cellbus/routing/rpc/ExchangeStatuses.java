package io.cellbus.routing.rpc;

import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.stored.RelayState;
import io.cellbus.api.stored.RouterNotes;
import io.cellbus.api.stored.TargetBacklog;
import io.cellbus.api.v1.Exchange;
import io.cellbus.api.v1.ExchangeStatus;
import io.cellbus.api.v1.WaitingTarget;
import io.cellbus.platform.auth.Caller;
import io.cellbus.platform.relay.Relay;
import io.cellbus.platform.relay.Relays;
import io.cellbus.platform.resource.Resource;
import io.cellbus.routing.router.Routers;
import io.vertx.core.Future;
import java.util.Comparator;

/** Describes exchanges from their inboxes and from what their relays last recorded. */
record ExchangeStatuses(Inboxes inboxes, Relays relays, Caller caller) {
    private static final int MAX_WAITING = 100;

    /** The inbox is asked last, so that its end is not behind the relay. */
    Future<Exchange> describe(Resource<Exchange> exchange) {
        return relays.stateOf(exchange)
                .compose(state -> inboxes.endOf(exchange.workspace(), exchange.name())
                        .map(end -> exchange.spec().toBuilder()
                                .setEtag(exchange.etag())
                                .setStatus(statusOf(exchange, state, end))
                                .build()));
    }

    static long lagOf(RelayState state, Inboxes.End end) {
        return end.offset() - (state.getIncarnation() == end.incarnation() ? Relay.floorOf(state) : 0);
    }

    private ExchangeStatus statusOf(Resource<Exchange> exchange, RelayState state, Inboxes.End end) {
        RouterNotes notes = Routers.notesOf(state.getNotes());
        ExchangeStatus.Builder status = ExchangeStatus.newBuilder()
                .setCreateTime(exchange.createTime())
                .setPublished(end.offset())
                .setLag(lagOf(state, end))
                .setDelivered(state.getDelivered())
                .setDeadLettered(state.getDeadLettered())
                .setUnroutable(notes.getUnroutable())
                .setNotJson(notes.getNotJson())
                .setWrongType(notes.getWrongType())
                .setFailed(notes.getFailed())
                .setUnroutableTopic(ExchangeTopics.unroutable(exchange.name()))
                .setDeadLetterTopic(ExchangeTopics.dead(exchange.name()))
                .setLastError(
                        end.incarnation() == 0
                                ? "A put or a delete of it did not finish, so it takes no messages. Repeat that call."
                                : state.getLastError());
        state.getBacklogsList().stream()
                .filter(backlog -> !backlog.getLastError().isEmpty())
                .sorted(Comparator.comparingLong(TargetBacklog::getStart))
                .limit(MAX_WAITING)
                .forEach(backlog -> status.addWaiting(waiting(backlog).setLag(end.offset() - backlog.getStart())));
        return status.build();
    }

    private WaitingTarget.Builder waiting(TargetBacklog backlog) {
        return caller.maySee(backlog.getTopic())
                ? WaitingTarget.newBuilder().setTopic(backlog.getTopic()).setLastError(backlog.getLastError())
                : WaitingTarget.newBuilder()
                        .setLastError(
                                "The token has no grant on this topic. A workspace's admin can see why it waits.");
    }
}
