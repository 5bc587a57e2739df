package io.cellbus.flink.topic;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** How one kind of value lies in Flink's checkpoints, which store the version beside it. */
public record StateFormat<T>(Writer<T> writer, Reader<T> reader) implements SimpleVersionedSerializer<T> {
    private static final int VERSION = 1;

    public interface Writer<T> {
        void write(T value, DataOutput out) throws IOException;
    }

    public interface Reader<T> {
        T read(DataInput in) throws IOException;
    }

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(T value) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(64);
        writer.write(value, out);
        return out.getCopyOfBuffer();
    }

    @Override
    public T deserialize(int version, byte[] bytes) throws IOException {
        if (version != VERSION) {
            throw new IOException(
                    "The checkpoint has Cellbus state of version " + version + "; only " + VERSION + " is known.");
        }
        return reader.read(new DataInputDeserializer(bytes));
    }
}
