package io.cellbus.streaming.checkpoint;

import io.cellbus.api.stored.Checkpoint;
import io.vertx.core.Future;
import java.util.List;

/** Where one resource's checkpoint lies. Writes are fenced by its lease, and fail with {@link Superseded}. */
public interface CheckpointStore {
    /**
     * Replaces a checkpoint with the next, adds the pieces, and drops those that only the earlier one named.
     *
     * @param version the one that the resource must still have, or 0 for any
     */
    record Commit(Checkpoint before, Checkpoint after, List<Piece> pieces, long version) {}

    /** The default instance if there is none. */
    Future<Checkpoint> read();

    /** Some of the pieces from the given one on, in order. None if there are no more. */
    Future<List<Piece>> read(boolean output, long entry, int number);

    /** Adds pieces ahead of the commit that will name their entry. */
    Future<?> stage(List<Piece> pieces);

    /** Drops what was staged for the entries after this one. */
    Future<?> dropAfter(long entry);

    Future<?> commit(Commit commit);
}
