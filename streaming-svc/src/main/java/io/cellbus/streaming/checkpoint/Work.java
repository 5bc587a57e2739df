package io.cellbus.streaming.checkpoint;

import com.google.protobuf.ByteString;
import io.cellbus.api.stored.TopicPosition;
import io.cellbus.platform.relay.Outbox;
import io.cellbus.streaming.input.Processor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** What a {@link StepLoop} runs. It need not give the same output twice: a step is committed before any of it is sent. */
public interface Work extends Processor {
    long outputBytes();

    List<Outbox.Parcel> takeOutput();

    /** Takes the messages that their topics refuse for good. */
    String refusedTopic();

    /** Writes all of its state, or what changed since the last save. */
    void save(OutputStream out, boolean whole) throws IOException;

    /** What a status shows, and a later run needs before any state. It changes whenever the state does. */
    ByteString notes(List<TopicPosition> positions);

    /** Comes between turns, and may throw to stop the loop. */
    default void check() {}

    /** All output that was taken is stored. */
    default void sent() {}
}
