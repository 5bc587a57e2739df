package io.cellbus.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.e2e.fixture.Caller;
import io.cellbus.e2e.fixture.Cell;
import io.cellbus.e2e.fixture.Disk;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills a cell and its database under load. The seed chooses what dies and after how much work; set it with
 * -Dcellbus.crash.seed, and the length of the run with -Dcellbus.crash.rounds.
 */
class CrashTest {
    private static final long SEED = Long.getLong("cellbus.crash.seed", 1);
    private static final int ROUNDS = Integer.getInteger("cellbus.crash.rounds", 6);

    private enum Victim {
        CELL,
        DATABASE,
        BOTH
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each wait has its own bound, and the rounds have none.
    void whatWasAcknowledgedSurvivesKills(@TempDir Path directory) {
        Random random = new Random(SEED);
        List<Victim> victims = Arrays.asList(Victim.values());
        Ledger ledger = new Ledger();
        try (Cell cell = new Cell(directory.resolve("data"), Cell.QUICK_START)) {
            cell.start();
            Caller api = cell.admin().newWorkspace();
            Traffic.prepare(api);
            try (Traffic traffic = new Traffic("", api, ledger)) {
                for (int round = 0; round < ROUNDS; round++) {
                    if (round % victims.size() == 0) {
                        Collections.shuffle(victims, random);
                    }
                    Victim victim = victims.get(round % victims.size());
                    traffic.awaitProgress(2 + random.nextInt(8));
                    System.out.printf("Seed %d, round %d kills %s after %s%n", SEED, round, victim, ledger);
                    crash(cell, victim);
                }
                traffic.awaitProgress(2);
                Traffic.finishAndVerify(traffic);
            }
            assertThat(Disk.filesUnder(cell.objects()))
                    .as("objects of the direct path")
                    .isNotEmpty();
        }
    }

    private static void crash(Cell cell, Victim victim) {
        assertThat(cell.database().find()).as("the database").isPresent();
        switch (victim) {
            // The cell starts its database again by itself.
            case DATABASE -> cell.database().kill();
            case CELL -> {
                cell.process().kill();
                cell.start();
            }
            case BOTH -> {
                cell.process().kill();
                cell.database().kill();
                cell.start();
            }
        }
    }
}
