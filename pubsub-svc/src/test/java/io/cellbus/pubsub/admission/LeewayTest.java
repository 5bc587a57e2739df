package io.cellbus.pubsub.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.ExchangeTopics;
import io.cellbus.api.SideTopics;
import io.cellbus.api.batch.Producer;
import org.junit.jupiter.api.Test;

class LeewayTest {
    private static final Producer WORKER = new Producer(Long.MIN_VALUE, 1, 1);

    @Test
    void whatAQuerySetsAsideIsHeldToTheQuota() {
        assertThat(Leeway.of(WORKER, SideTopics.of("t", "q"))).isEqualTo(Leeway.WORKER);
        assertThat(Leeway.of(WORKER, ExchangeTopics.dead("rejected"))).isEqualTo(Leeway.UNLIMITED);
    }
}
