package io.cellbus.engine.source;

import io.cellbus.api.Limits;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.expr.MessageRows;

/** Consecutive messages of one partition. */
public final class Span {
    /** A span ends once its records take this much. */
    private static final int BYTES = Limits.MIB;

    final int partition;
    final MessageRows messages;
    final long[] offsets;
    final long[] publishTimes;
    private int bytes;

    Span(int partition, int capacity) {
        this.partition = partition;
        this.messages = new MessageRows(capacity);
        this.offsets = new long[capacity];
        this.publishTimes = new long[capacity];
    }

    void add(RecordReader record, long offset, long publishTime) {
        offsets[size()] = offset;
        publishTimes[size()] = publishTime;
        bytes += record.recordEnd() - record.recordStart();
        messages.add(record);
    }

    boolean isFull() {
        return size() == offsets.length || bytes >= BYTES;
    }

    public int size() {
        return messages.size();
    }

    public long lastOffset() {
        return offsets[size() - 1];
    }
}
