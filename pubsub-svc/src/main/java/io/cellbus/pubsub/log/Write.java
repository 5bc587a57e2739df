package io.cellbus.pubsub.log;

import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One append on its way from the sequencer to its commit. */
final class Write {
    enum Stage {
        /** It may still go to the database or to an object. */
        UNPLACED,
        UPLOADING,
        PLACED
    }

    final PartitionLog log;
    final Sequencer.Decision decision;
    final int bytes;
    final int scheduledRuns;
    final Promise<Void> stored = Promise.promise();
    Stage stage = Stage.UNPLACED;

    /** An object that holds one or more writes. */
    static final class Upload {
        final UUID object;
        final boolean sharedByTopics;
        int uncommittedWrites;

        Upload(UUID object, boolean sharedByTopics) {
            this.sharedByTopics = sharedByTopics;
            this.object = object;
        }
    }

    @Nullable
    Upload upload;

    private int objectOffset;

    Write(PartitionLog log, Sequencer.Decision decision) {
        this.log = log;
        this.decision = decision;
        int total = 0;
        for (CheckedBatch checked : decision.batches()) {
            total += checked.batch().size();
        }
        this.bytes = total;
        this.scheduledRuns = CheckedBatch.scheduledRuns(decision.batches());
    }

    void placeIn(Upload uploaded, int offset) {
        upload = uploaded;
        uploaded.uncommittedWrites++;
        objectOffset = offset;
        stage = Stage.PLACED;
    }

    List<BatchRow> rows() {
        List<BatchRow> rows = new ArrayList<>(decision.batches().size());
        long offset = decision.firstOffset();
        int position = objectOffset;
        for (CheckedBatch checked : decision.batches()) {
            var batch = checked.batch();
            rows.add(new BatchRow(
                    log.key(),
                    offset,
                    batch.count(),
                    log.epoch(),
                    decision.timeMillis(),
                    batch.producer(),
                    checked.ids(),
                    checked.scheduled(),
                    batch.storedChecksum(),
                    upload == null
                            ? new Location.Inline(batch.bytes())
                            : new Location.InObject(upload.object, position, batch.size())));
            offset += batch.count();
            position += batch.size();
        }
        return rows;
    }
}
