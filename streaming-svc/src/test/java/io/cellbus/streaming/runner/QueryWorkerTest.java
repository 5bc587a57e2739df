package io.cellbus.streaming.runner;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.batch.Region;
import io.cellbus.api.stored.Checkpoint;
import io.cellbus.streaming.checkpoint.Piece;
import org.junit.jupiter.api.Test;

class QueryWorkerTest {
    @Test
    void damagedOutputFailsTheQueryAndStaysInItsCheckpoint() throws InterruptedException {
        World world = new World(1);
        world.save("SELECT v FROM a", false);
        world.store.checkpoint =
                Checkpoint.newBuilder().setLastEntry(1).setOutputEntry(1).build();
        world.store.pieces.add(new Piece(true, 1, 0, Region.of(new byte[100])));
        world.store.commitsAtOnce = true;
        QueryWorker worker = new QueryWorker(world, world.commons);

        Thread thread = Thread.ofVirtual().start(worker::run);
        while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
            Thread.sleep(1);
        }
        worker.stop();
        thread.join();

        assertThat(world.store.checkpoint.getLastError()).contains("The checkpoint is damaged");
        assertThat(world.store.checkpoint.getFailedVersion()).isOne();
        assertThat(world.store.checkpoint.getOutputEntry()).isOne();
        assertThat(world.commons.stops.count()).isOne();
    }
}
