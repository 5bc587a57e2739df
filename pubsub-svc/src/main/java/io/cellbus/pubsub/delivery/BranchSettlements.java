package io.cellbus.pubsub.delivery;

import com.google.common.collect.Lists;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Expired;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.SettleResponse;
import io.cellbus.api.v1.Settlement;
import io.cellbus.platform.Failures;
import io.cellbus.platform.Futures;
import io.cellbus.platform.lease.Leases;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Deals a request's verdicts out to the branches that their tickets name. All are checked before any is applied, and
 * those for a topic that has been deleted have come too late. For the session's context only.
 */
final class BranchSettlements {
    /** One branch's verdicts, and where each stands in the whole request. */
    private static final class Part {
        final SettleRequest.Builder request = SettleRequest.newBuilder();
        final List<Integer> indexes = new ArrayList<>();

        @Nullable
        Dispatcher dispatcher;
    }

    private final Branches branches;
    private final Map<Long, Part> parts = new LinkedHashMap<>();

    BranchSettlements(Branches branches, SettleRequest request) {
        this.branches = branches;
        for (int index = 0; index < request.getSettlementsCount(); index++) {
            Settlement settlement = request.getSettlements(index);
            BranchTicket ticket = BranchTicket.parse(
                    settlement.getTicket(), branches.pattern().subscription().id());
            Part part = parts.computeIfAbsent(ticket.branch(), branch -> new Part());
            part.request.addSettlements(settlement.toBuilder().setTicket(ticket.own()));
            part.indexes.add(index);
        }
    }

    Future<SettleResponse> run() {
        List<Branch> named = parts.keySet().stream()
                .map(branches.byId()::get)
                .filter(Objects::nonNull)
                .toList();
        return Branches.forEach(named, this::check)
                .compose(checked -> Failures.afterSaving(Futures.all(
                        parts.values().stream().map(BranchSettlements::apply).toList())))
                .map(expired -> SettleResponse.newBuilder()
                        .addAllExpired(expired.stream()
                                .flatMap(List::stream)
                                .sorted(Comparator.comparingInt(Expired::getSettlement))
                                .toList())
                        .build());
    }

    private Future<?> check(Branch branch) {
        Part part = Objects.requireNonNull(parts.get(branch.id));
        return branches.dispatcherOf(branch).map(dispatcher -> {
            part.dispatcher = dispatcher;
            return dispatcher.check(part.request.build());
        });
    }

    private static Future<List<Expired>> apply(Part part) {
        SettleRequest request = part.request.build();
        Future<SettleResponse> settled =
                part.dispatcher == null ? Future.failedFuture(Leases.deleted()) : part.dispatcher.settle(request);
        return settled.recover(failure -> CellbusException.is(failure, Reason.NOT_FOUND)
                        ? Future.succeededFuture(allLate(request))
                        : settled)
                .map(response -> Lists.transform(
                        response.getExpiredList(),
                        expired -> expired.toBuilder()
                                .setSettlement(part.indexes.get(expired.getSettlement()))
                                .build()));
    }

    private static SettleResponse allLate(SettleRequest request) {
        SettleResponse.Builder response = SettleResponse.newBuilder();
        for (int index = 0; index < request.getSettlementsCount(); index++) {
            response.addExpiredBuilder()
                    .setSettlement(index)
                    .addAllRanges(request.getSettlements(index).getRangesList());
        }
        return response.build();
    }
}
