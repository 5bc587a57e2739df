package io.cellbus.client;

import io.cellbus.api.CellbusException;
import io.cellbus.api.v1.Outcome;
import io.cellbus.api.v1.Problem;
import io.cellbus.api.v1.Stored;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The outcomes of a list of messages, in arrays; a receipt is made when it is asked for. Any thread may report. */
final class ReceiptList extends AbstractList<Receipt> implements RandomAccess, Waiter {
    private static final byte DUPLICATE = 1;
    private static final byte NOT_STORED = 2;
    private static final byte UNKNOWN = 3;

    private final CompletableFuture<List<Receipt>> result = new CompletableFuture<>();
    private final int[] partitions;
    private final long[] offsets;
    private final byte[] kinds;
    private final AtomicInteger awaited;
    private volatile @Nullable CellbusException failure;

    ReceiptList(int size) {
        partitions = new int[size];
        offsets = new long[size];
        kinds = new byte[size];
        awaited = new AtomicInteger(size);
        if (size == 0) {
            result.complete(List.of());
        }
    }

    CompletableFuture<List<Receipt>> result() {
        return result;
    }

    @Override
    public Receipt get(int index) {
        return new Receipt(partitions[index], offsets[index], kinds[index] == DUPLICATE);
    }

    @Override
    public int size() {
        return offsets.length;
    }

    @Override
    public void stored(int index, int partition, long offset, boolean duplicate) {
        partitions[index] = partition;
        offsets[index] = offset;
        kinds[index] = duplicate ? DUPLICATE : 0;
        arrived();
    }

    @Override
    public void failed(int index, CellbusException cause) {
        kinds[index] = cause.stored() == Stored.NO ? NOT_STORED : UNKNOWN;
        if (failure == null) {
            failure = cause;
        }
        arrived();
    }

    private void arrived() {
        if (awaited.decrementAndGet() > 0) {
            return;
        }
        CellbusException cause = failure;
        if (cause == null) {
            result.complete(this);
        } else {
            result.completeExceptionally(withOutcomes(cause));
        }
    }

    private CellbusException withOutcomes(CellbusException cause) {
        Problem.Builder problem = cause.problem().toBuilder().clearResults().setStored(Stored.NO);
        for (int index = 0; index < size(); index++) {
            problem.addResults(outcome(index));
            if (kinds[index] != NOT_STORED) {
                problem.setStored(Stored.UNKNOWN);
            }
        }
        return new CellbusException(problem.build());
    }

    private Outcome.Builder outcome(int index) {
        return switch (kinds[index]) {
            case NOT_STORED -> Outcome.newBuilder().setStored(Stored.NO);
            case UNKNOWN -> Outcome.newBuilder().setStored(Stored.UNKNOWN);
            default ->
                Outcome.newBuilder()
                        .setStored(Stored.YES)
                        .setPartition(partitions[index])
                        .setOffset(offsets[index])
                        .setDuplicate(kinds[index] == DUPLICATE);
        };
    }
}
