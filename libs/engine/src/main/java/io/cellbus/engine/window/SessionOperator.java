package io.cellbus.engine.window;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import io.cellbus.api.stored.Windowing;
import io.cellbus.engine.core.Operator;
import io.cellbus.engine.core.RowBatch;
import io.cellbus.engine.core.Wiring;
import java.io.IOException;
import java.util.List;

/** Puts rows into sessions, and has each session's content given when it closes. */
public final class SessionOperator<C> implements Operator {
    private final Sessions<C> sessions;
    private final SessionContents<C> contents;

    public SessionOperator(Windowing windowing, List<Integer> keys, SessionContents<C> contents, Wiring wiring) {
        this.sessions = new Sessions<>(windowing, keys, contents, wiring);
        this.contents = contents;
    }

    @Override
    public void accept(int input, RowBatch batch) {
        for (int i = 0; i < batch.count(); i++) {
            int row = batch.rows()[i];
            C content = sessions.admit(batch, row);
            if (content != null) {
                contents.add(content, batch.columns(), row);
            }
        }
    }

    @Override
    public long advance(long watermark) {
        sessions.close(watermark);
        contents.flush();
        return watermark;
    }

    @Override
    public long pendingUntil() {
        return sessions.lastEnd();
    }

    @Override
    public long nextDue() {
        return sessions.firstEnd();
    }

    @Override
    public void save(CodedOutputStream out, boolean whole) throws IOException {
        sessions.save(out, whole);
    }

    @Override
    public void load(CodedInputStream in) throws IOException {
        sessions.load(in);
    }
}
