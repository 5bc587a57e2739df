package io.cellbus.api.grpc;

import com.google.common.net.PercentEscaper;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.ErrorInfo;
import com.google.rpc.Status;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Reason;
import io.cellbus.api.Texts;
import io.cellbus.api.v1.Problem;
import io.cellbus.api.v1.Stored;
import io.vertx.core.MultiMap;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** How a gRPC call's outcome travels: the standard status, with the {@link Problem} among its details. */
public final class Trailers {
    public static final String STATUS = "grpc-status";

    private static final String MESSAGE = "grpc-message";
    private static final String DETAILS = "grpc-status-details-bin";
    private static final String PROBLEM_TYPE = "type.googleapis.com/cellbus.v1.Problem";
    private static final PercentEscaper ESCAPER = new PercentEscaper(" !\"#$&'()*+,-./:;<=>?@[\\]^_`{|}~", false);

    // Clients drop a call whose trailers pass 8 KiB.
    private static final int DETAIL_CHARS = 400;
    private static final int PROBLEM_BYTES = 3000;

    private Trailers() {}

    public static void writeSuccess(MultiMap trailers) {
        trailers.set(STATUS, "0");
    }

    public static void writeFailure(MultiMap trailers, CellbusException failure) {
        // Going through UTF-8 mends broken surrogate pairs in quoted input, which the escaper would refuse.
        String detail = ByteString.copyFromUtf8(Texts.cut(failure.problem().getDetail(), DETAIL_CHARS))
                .toStringUtf8();
        Problem problem = failure.problem().toBuilder().setDetail(detail).build();
        if (problem.getSerializedSize() > PROBLEM_BYTES) {
            problem = problem.toBuilder().clearResults().build();
        }
        int code = failure.reason().grpcCode().getNumber();
        Status status = Status.newBuilder()
                .setCode(code)
                .addDetails(Any.pack(ErrorInfo.newBuilder()
                        .setDomain("cellbus")
                        .setReason(problem.getReason())
                        .putMetadata("stored", problem.getStored().name())
                        .build()))
                .addDetails(Any.pack(problem))
                .build();
        trailers.set(STATUS, Integer.toString(code))
                .set(MESSAGE, ESCAPER.escape(detail))
                .set(DETAILS, Base64.getEncoder().withoutPadding().encodeToString(status.toByteArray()));
    }

    /** The failure that the trailers report, or null for success. */
    public static @Nullable CellbusException read(MultiMap trailers) {
        if ("0".equals(trailers.get(STATUS))) {
            return null;
        }
        Problem problem = problemIn(trailers.get(DETAILS));
        if (problem != null) {
            return new CellbusException(problem);
        }
        // Not from Cellbus, so from a proxy on the way.
        return Reason.UNAVAILABLE
                .because("The call ended with gRPC status " + trailers.get(STATUS) + ": " + trailers.get(MESSAGE))
                .withStored(Stored.UNKNOWN);
    }

    private static @Nullable Problem problemIn(@Nullable String details) {
        if (details == null) {
            return null;
        }
        try {
            for (Any detail :
                    Status.parseFrom(Base64.getDecoder().decode(details)).getDetailsList()) {
                if (detail.getTypeUrl().equals(PROBLEM_TYPE)) {
                    return Problem.parseFrom(detail.getValue());
                }
            }
            return null;
        } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
            return null;
        }
    }
}
