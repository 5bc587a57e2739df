package io.cellbus.api.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Stored;
import io.vertx.core.MultiMap;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;

class TrailersTest {
    private static final int CLIENT_LIMIT_BYTES = 8192;
    private static final int HTTP2_ENTRY_OVERHEAD = 32;

    @Example
    void successReadsAsNoFailure() {
        MultiMap trailers = MultiMap.caseInsensitiveMultiMap();
        Trailers.writeSuccess(trailers);

        assertThat((Object) Trailers.read(trailers)).isNull();
    }

    @Property(seed = "1", tries = 300)
    void aFailureArrivesWhole(@ForAll Reason reason, @ForAll @StringLength(max = 300) String detail) {
        CellbusException failure = reason.because(detail).withStored(Stored.UNKNOWN);

        MultiMap trailers = trailersOf(failure);

        assertThat(Trailers.read(trailers).problem()).isEqualTo(failure.problem());
        assertThat(trailers.get("grpc-status"))
                .isEqualTo(Integer.toString(reason.grpcCode().getNumber()));
        assertThat(trailers.get("grpc-message")).matches("[ -~]*");
    }

    @Example
    void otherClientsCanDecodeTheMessage() {
        String message = trailersOf(Reason.NOT_FOUND.because("100%+é\n")).get("grpc-message");

        assertThat(URI.create(message).getPath()).isEqualTo("100%+é\n");
    }

    @Example
    void aLongDetailIsCutToWhatClientsAccept() {
        for (String detail : List.of("語".repeat(9000), "😀".repeat(9000), "a" + "😀".repeat(9000))) {
            MultiMap trailers = trailersOf(Reason.INVALID_ARGUMENT.because(detail));

            assertThat(trailers.entries().stream()
                            .mapToInt(entry ->
                                    entry.getKey().length() + entry.getValue().length() + HTTP2_ENTRY_OVERHEAD)
                            .sum())
                    .isLessThan(CLIENT_LIMIT_BYTES);
            assertThat(Trailers.read(trailers).getMessage())
                    .startsWith(detail.substring(0, 300))
                    .endsWith("...");
        }
    }

    @Property(seed = "2", tries = 200)
    void aProxysFailureLeavesTheOutcomeUnknown(@ForAll byte[] foreignDetails) {
        String base64 = Base64.getEncoder().encodeToString(foreignDetails);
        for (MultiMap trailers : List.of(
                MultiMap.caseInsensitiveMultiMap(),
                MultiMap.caseInsensitiveMultiMap().set("grpc-status", "14").set("grpc-status-details-bin", base64),
                MultiMap.caseInsensitiveMultiMap().set("grpc-status", "2").set("grpc-status-details-bin", "!"))) {
            CellbusException failure = Trailers.read(trailers);

            assertThat(failure.reason()).isEqualTo(Reason.UNAVAILABLE);
            assertThat(failure.stored()).isEqualTo(Stored.UNKNOWN);
        }
    }

    private static MultiMap trailersOf(CellbusException failure) {
        MultiMap trailers = MultiMap.caseInsensitiveMultiMap();
        Trailers.writeFailure(trailers, failure);
        return trailers;
    }
}
