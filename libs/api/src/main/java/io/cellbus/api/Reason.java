package io.cellbus.api;

import com.google.common.base.Enums;
import com.google.rpc.Code;

/** The catalogue of errors. The names are part of the API. */
public enum Reason {
    INVALID_ARGUMENT(400, Code.INVALID_ARGUMENT, false),
    SCHEMA_VIOLATION(400, Code.INVALID_ARGUMENT, false),
    CORRUPT_BATCH(400, Code.INVALID_ARGUMENT, false),
    UNAUTHENTICATED(401, Code.UNAUTHENTICATED, false),
    PERMISSION_DENIED(403, Code.PERMISSION_DENIED, false),
    NOT_FOUND(404, Code.NOT_FOUND, false),
    UNKNOWN_CALL(404, Code.UNIMPLEMENTED, false),
    METHOD_NOT_ALLOWED(405, Code.UNIMPLEMENTED, false),
    REQUEST_TIMEOUT(408, Code.DEADLINE_EXCEEDED, true),
    ALREADY_EXISTS(409, Code.ALREADY_EXISTS, false),
    INCOMPATIBLE_SCHEMA(409, Code.FAILED_PRECONDITION, false),
    /** The call does not suit the state that its resource is in. */
    WRONG_STATE(409, Code.FAILED_PRECONDITION, false),
    IMMUTABLE_FIELD(409, Code.FAILED_PRECONDITION, false),
    PARTITIONS_CHANGED(409, Code.FAILED_PRECONDITION, false),
    PRODUCER_FENCED(409, Code.FAILED_PRECONDITION, false),
    OUT_OF_SEQUENCE(409, Code.ABORTED, true),
    TOPIC_REPLACED(409, Code.FAILED_PRECONDITION, false),
    LOG_DIVERGED(409, Code.FAILED_PRECONDITION, false),
    ETAG_MISMATCH(412, Code.ABORTED, false),
    TOO_LARGE(413, Code.INVALID_ARGUMENT, false),
    UNSUPPORTED_ENCODING(415, Code.UNIMPLEMENTED, false),
    OVERLOADED(429, Code.RESOURCE_EXHAUSTED, true),
    RATE_LIMITED(429, Code.RESOURCE_EXHAUSTED, true),
    QUOTA_EXCEEDED(507, Code.RESOURCE_EXHAUSTED, false),
    STORAGE_FULL(507, Code.RESOURCE_EXHAUSTED, true),
    INTERNAL(500, Code.INTERNAL, false),
    DATA_CORRUPT(500, Code.DATA_LOSS, false),
    UNAVAILABLE(503, Code.UNAVAILABLE, true),
    /** Raised by clients: the call was given up. */
    DEADLINE_EXCEEDED(504, Code.DEADLINE_EXCEEDED, true),
    /** Raised by clients: the client was closed first. */
    CLOSED(503, Code.CANCELLED, false);

    private final int httpStatus;
    private final Code grpcCode;
    private final boolean retryable;

    Reason(int httpStatus, Code grpcCode, boolean retryable) {
        this.httpStatus = httpStatus;
        this.grpcCode = grpcCode;
        this.retryable = retryable;
    }

    /** A name from a newer server counts as INTERNAL. */
    public static Reason named(String name) {
        return Enums.getIfPresent(Reason.class, name).or(INTERNAL);
    }

    public int httpStatus() {
        return httpStatus;
    }

    public Code grpcCode() {
        return grpcCode;
    }

    /** Whether the same call may succeed later. */
    public boolean retryable() {
        return retryable;
    }

    public CellbusException because(String detail) {
        return new CellbusException(this, detail);
    }

    public CellbusException because(String detail, Throwable cause) {
        CellbusException failure = because(detail);
        failure.initCause(cause);
        return failure;
    }
}
