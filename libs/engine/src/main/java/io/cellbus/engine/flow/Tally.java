package io.cellbus.engine.flow;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.engine.sink.Rejection;
import io.cellbus.engine.sink.Sink;
import io.cellbus.expr.Faults;
import java.io.IOException;

/** Counts what became of a query's input. */
final class Tally {
    /** Of the operators, since the last load. */
    final Faults faults = new Faults();

    private long read;
    private long late;
    private long undecodable;
    private long ahead;
    private long otherFailures;

    long read() {
        return read;
    }

    void add(int messages, long failed) {
        read += messages;
        otherFailures += failed;
    }

    void add(Rejection.Kind kind) {
        switch (kind) {
            case LATE -> late++;
            case AHEAD -> ahead++;
            default -> undecodable++;
        }
    }

    Counters with(Sink sink) {
        return new Counters(read, sink.written(), late, undecodable, ahead, failed(), sink.refused());
    }

    private long failed() {
        return otherFailures + faults.rows();
    }

    void save(CodedOutputStream out) throws IOException {
        for (long count : new long[] {read, late, undecodable, ahead, failed()}) {
            out.writeUInt64NoTag(count);
        }
    }

    void load(CodedInputStream in) throws IOException {
        read = in.readUInt64();
        late = in.readUInt64();
        undecodable = in.readUInt64();
        ahead = in.readUInt64();
        otherFailures = in.readUInt64();
        faults.clear();
    }
}
