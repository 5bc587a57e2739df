package io.cellbus.platform.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SeatsTest {
    private final Seats seats = new Seats("calls", 3, 2);
    private final Promise<Void> work = Promise.promise();

    @Test
    void aWorkspaceLeavesRoomForOthers() {
        assertThat(Stream.of("a", "a", "a", "b", "c").map(this::isSeated))
                .containsExactly(true, true, false, true, false);

        work.fail("over");

        assertThat(seats.during("a", () -> Future.succeededFuture(1)).result()).isEqualTo(1);
    }

    @Test
    void workThatThrowsLeavesItsSeat() {
        for (int call = 0; call < 3; call++) {
            assertThat(seats.during("a", () -> Future.succeededFuture(Integer.parseInt("x")))
                            .cause())
                    .isInstanceOf(NumberFormatException.class);
        }
    }

    private boolean isSeated(String workspace) {
        return !seats.during(workspace, work::future).failed();
    }
}
