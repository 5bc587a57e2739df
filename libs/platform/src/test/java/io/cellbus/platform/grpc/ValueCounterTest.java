package io.cellbus.platform.grpc;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.OffsetRange;
import io.cellbus.api.v1.SettleRequest;
import io.cellbus.api.v1.Settlement;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class ValueCounterTest {
    @Test
    void nestedValuesCount() {
        Settlement.Builder settlement = Settlement.newBuilder()
                .addAllRanges(Collections.nCopies(Limits.VALUES_PER_REQUEST, OffsetRange.getDefaultInstance()));

        assertThatThrownBy(() -> check(settlement)).matches(failure -> CellbusException.is(failure, Reason.TOO_LARGE));
    }

    @Test
    void aLargeValueCountsOnce() {
        Settlement.Builder settlement =
                Settlement.newBuilder().setTicket(ByteString.copyFrom(new byte[4 * Limits.MIB]));

        assertThatCode(() -> check(settlement)).doesNotThrowAnyException();
    }

    private static void check(Settlement.Builder settlement) {
        ValueCounter.requireWithinLimit(
                SettleRequest.getDescriptor(),
                SettleRequest.newBuilder().addSettlements(settlement).build().toByteArray());
    }
}
