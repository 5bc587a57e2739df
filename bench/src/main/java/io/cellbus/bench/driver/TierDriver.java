package io.cellbus.bench.driver;

import io.cellbus.api.Message;
import io.cellbus.api.v1.TierBytes;
import io.cellbus.client.Publisher;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Cellbus with a backlog that goes through the database, and is read from one tier alone. */
public final class TierDriver extends CellbusDriver {
    /** Few enough that they never take the direct path to the object store. */
    private static final int MESSAGES_PER_COMMIT = 500;

    private final ToLongFunction<TierBytes> elsewhere;

    public TierDriver(Endpoint endpoint, ToLongFunction<TierBytes> elsewhere) {
        super(endpoint);
        this.elsewhere = elsewhere;
    }

    @Override
    public BulkSender bulkSender(String topic, Acks acks) {
        Publisher publisher = client().publisher(topic, PUBLISHING);
        List<Message> waiting = new ArrayList<>();
        return new BulkSender() {
            @Override
            public void send(byte[] payload) {
                waiting.add(Message.bytes(payload));
                if (waiting.size() == MESSAGES_PER_COMMIT) {
                    flush();
                }
            }

            @Override
            public void flush() {
                acks.confirm(publisher.publishAll(waiting).join().size());
                waiting.clear();
            }

            @Override
            public void close() {
                publisher.close();
            }
        };
    }

    @Override
    public void read(String topic, Tally tally) throws Exception {
        Patience.await(
                "the tier",
                () -> elsewhere.applyAsLong(client().getTopic(topic).getStatus().getBytes()) == 0);
        super.read(topic, tally);
    }
}
