package io.cellbus.platform.resource;

import com.google.protobuf.Message;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.platform.Names;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Cuts what a caller may see into pages. A page's token is the last name on the page before. */
public record Pager<T extends Message>(Kind<T> kind, Listing<T> listing, Predicate<Resource<T>> visible) {
    private static final int DEFAULT_SIZE = 100;
    private static final int MAX_SIZE = 1000;

    /** Gives resources in name order. */
    public interface Listing<T extends Message> {
        Future<List<Resource<T>>> after(String name, int limit);
    }

    public Pager(ResourceStore<?> store, Kind<T> kind, String workspace, Predicate<Resource<T>> visible) {
        this(kind, (after, limit) -> store.list(kind, workspace, after, limit), visible);
    }

    /** What a request's pageSize means. */
    public static int sizeOf(int requested) {
        if (requested < 0) {
            throw Reason.INVALID_ARGUMENT.because("pageSize cannot be negative.");
        }
        return requested == 0 ? DEFAULT_SIZE : Math.min(requested, MAX_SIZE);
    }

    public Future<Page<T>> page(int size, String token) {
        int pageSize = sizeOf(size);
        try {
            if (!token.isEmpty()) {
                Names.requirePossible(kind.name(), token);
            }
        } catch (CellbusException e) {
            throw Reason.INVALID_ARGUMENT.because("pageToken must be the nextPageToken of an earlier page.", e);
        }
        return fill(new ArrayList<>(), pageSize, token, pageSize + 1);
    }

    private Future<Page<T>> fill(List<Resource<T>> found, int size, String after, int chunk) {
        return listing.after(after, chunk).compose(rows -> {
            rows.stream().filter(visible).forEach(found::add);
            if (found.size() > size) {
                return Future.succeededFuture(
                        new Page<>(found.subList(0, size), found.get(size - 1).name()));
            }
            return rows.size() < chunk
                    ? Future.succeededFuture(new Page<>(found, ""))
                    : fill(found, size, rows.getLast().name(), MAX_SIZE);
        });
    }
}
