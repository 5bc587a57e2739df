package io.cellbus.streaming.checkpoint;

import com.google.protobuf.ByteString;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Form;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Batch;
import io.cellbus.api.batch.BatchBuilder;
import io.cellbus.api.batch.Codec;
import io.cellbus.api.batch.Producer;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.batch.Region;

/** A part of one step's state or output. Its data is a batch of one record, which gives it a codec and a checksum. */
public record Piece(boolean output, long entry, int number, Region data) {
    static Piece of(boolean output, long entry, int number, ByteString content) {
        return new Piece(output, entry, number, pack(content));
    }

    static Region pack(ByteString content) {
        BatchBuilder batch = new BatchBuilder(content.size() + 16);
        batch.add(io.cellbus.api.Message.of(Form.BYTES, content));
        return batch.build(content.size() < Limits.KIB ? Codec.NONE : Codec.LZ4, Producer.NONE)
                .bytes();
    }

    static Region unpack(Region data) {
        try {
            RecordReader record = Batch.parse(data).reader();
            record.next();
            return new Region(record.array(), record.payloadStart(), record.payloadLength());
        } catch (CellbusException e) {
            throw Reason.DATA_CORRUPT.because("The checkpoint is damaged. " + e.getMessage(), e);
        }
    }
}
