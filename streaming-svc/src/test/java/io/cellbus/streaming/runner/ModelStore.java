package io.cellbus.streaming.runner;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.Checkpoint;
import io.cellbus.streaming.checkpoint.CheckpointStore;
import io.cellbus.streaming.checkpoint.Piece;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A checkpoint in memory. A commit waits for {@link #finishCommit}. */
final class ModelStore implements CheckpointStore {
    private static final Comparator<Piece> ORDER =
            Comparator.comparing(Piece::output).thenComparingLong(Piece::entry).thenComparingInt(Piece::number);

    final NavigableSet<Piece> pieces = new TreeSet<>(ORDER);
    Checkpoint checkpoint = Checkpoint.getDefaultInstance();
    int stagings;
    boolean commitsAtOnce;
    private @Nullable Commit commit;
    private Promise<Void> committed = Promise.promise();

    /** Returns whether one was under way. */
    boolean finishCommit(boolean takesEffect) {
        Commit done = commit;
        commit = null;
        if (done != null && takesEffect) {
            assertThat(done.before()).isEqualTo(checkpoint);
            checkpoint = done.after();
            add(done.pieces());
            pieces.removeIf(piece -> piece.output()
                    ? piece.entry() != checkpoint.getOutputEntry()
                    : piece.entry() < checkpoint.getSnapshotEntry());
            committed.complete();
        } else if (done != null) {
            committed.fail(Reason.UNAVAILABLE.because("It crashed."));
        }
        return done != null;
    }

    private void add(List<Piece> added) {
        added.forEach(piece -> assertThat(pieces.add(piece)).as("a new piece").isTrue());
    }

    @Override
    public Future<Checkpoint> read() {
        return Future.succeededFuture(checkpoint);
    }

    @Override
    public Future<List<Piece>> read(boolean output, long entry, int number) {
        return Future.succeededFuture(pieces.tailSet(new Piece(output, entry, number, Region.of(new byte[0]))).stream()
                .filter(piece -> piece.output() == output)
                .limit(3)
                .toList());
    }

    @Override
    public Future<?> stage(List<Piece> staged) {
        stagings++;
        add(staged);
        return Future.succeededFuture();
    }

    @Override
    public Future<?> dropAfter(long entry) {
        pieces.removeIf(piece -> piece.entry() > entry);
        return Future.succeededFuture();
    }

    @Override
    public Future<?> commit(Commit next) {
        assertThat(commit).as("another commit under way").isNull();
        commit = next;
        committed = Promise.promise();
        if (commitsAtOnce) {
            finishCommit(true);
        }
        return committed.future();
    }
}
