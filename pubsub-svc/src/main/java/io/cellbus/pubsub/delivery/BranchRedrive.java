package io.cellbus.pubsub.delivery;

import com.google.common.collect.Iterables;
import io.cellbus.api.v1.RedriveRequest;
import io.cellbus.api.v1.RedriveResponse;
import io.cellbus.platform.Futures;
import io.cellbus.platform.resource.PageTokens;
import io.vertx.core.Future;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call's redrive of all of a subscription's branches, in the order of their ids. Its page token is a branch's id
 * and that branch's own token. For the session's context only.
 */
final class BranchRedrive {
    private static final String FROM_THE_START = PageTokens.of(0, 0);

    private final Branches branches;
    private final InstantSource clock;
    private final RedriveRequest request;
    private @Nullable Branch branch;
    private String token = FROM_THE_START;
    private long count;

    BranchRedrive(Branches branches, InstantSource clock, RedriveRequest request) {
        this.branches = branches;
        this.clock = clock;
        this.request = request;
        List<Long> place =
                request.getPageToken().isEmpty() ? List.of(0L, 0L, 0L) : PageTokens.parse(request.getPageToken(), 3);
        this.branch = firstFrom(place.getFirst());
        if (branch != null && branch.id == place.getFirst()) {
            token = PageTokens.of(place.get(1), place.get(2));
        }
    }

    Future<RedriveResponse> run() {
        long deadlineMillis = clock.millis() + Redrive.PATIENCE_MILLIS;
        return Futures.repeatWhile(() -> branch != null && clock.millis() < deadlineMillis, this::step)
                .recover(failure -> Redrive.failedAfter(count, request, failure))
                .map(done -> RedriveResponse.newBuilder()
                        .setCount(count)
                        .setNextPageToken(branch == null ? "" : branch.id + "." + token)
                        .build());
    }

    private Future<?> step() {
        Branch current = Objects.requireNonNull(branch);
        Future<RedriveResponse> redriven = branches.dispatcherOf(current)
                .compose(dispatcher -> dispatcher.redrive(
                        request.toBuilder().setPageToken(token).build()));
        return Branches.unlessDeleted(redriven, RedriveResponse.getDefaultInstance())
                .onSuccess(response -> {
                    count += response.getCount();
                    boolean more = !response.getNextPageToken().isEmpty();
                    token = more ? response.getNextPageToken() : FROM_THE_START;
                    branch = more ? current : firstFrom(current.id + 1);
                });
    }

    private @Nullable Branch firstFrom(long id) {
        return Iterables.getFirst(branches.byId().tailMap(id).values(), null);
    }
}
