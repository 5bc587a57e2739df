package io.cellbus.pubsub.wire;

import static io.cellbus.pubsub.wire.JsonBytes.piece;

import com.google.common.base.Utf8;
import io.cellbus.api.batch.Field;
import io.cellbus.api.batch.RecordReader;
import io.cellbus.api.v1.DeliveredRange;
import io.cellbus.api.v1.Deliveries;
import io.cellbus.api.v1.Delivery;
import io.cellbus.platform.rpc.JsonReply;
import io.cellbus.pubsub.log.LogReads;
import io.cellbus.pubsub.schedule.PendingMessages;
import java.time.Instant;
import java.util.List;

/** A PullResponse or ReadResponse as proto3 JSON, except that a JSON payload stands in it byte for byte. */
public final class MessagesJson {
    private static final int BYTES_PER_MESSAGE = 160;
    /** For the name of the field, and the longer ack id. */
    private static final int BYTES_PER_TOPIC = 27;

    private static final byte[] MESSAGES = piece("{\"messages\":[");
    private static final byte[] ID = piece("\"id\":");
    private static final byte[] KEY = piece("\"key\":");
    private static final byte[] KEY_BASE64 = piece("\"keyBase64\":");
    private static final byte[] SUBJECT = piece("\"subject\":");
    private static final byte[] HEADERS = piece("\"headers\":{");
    private static final byte[] JSON = piece("\"json\":");
    private static final byte[] TEXT = piece("\"text\":");
    private static final byte[] BASE64 = piece("\"base64\":");
    private static final byte[] TOMBSTONE = piece("\"tombstone\":true");
    private static final byte[] DELIVER_TIME = piece("\"deliverTime\":");
    private static final byte[] EXPIRE_TIME = piece("\"expireTime\":");
    private static final byte[] SCHEMA_VERSION = piece("\"schemaVersion\":");
    private static final byte[] ATTEMPT = piece("\",\"attempt\":");

    private MessagesJson() {}

    public static JsonReply of(Deliveries pulled) {
        return reply(
                pulled.getDeliveriesList(),
                pulled.getBytes(),
                pulled.getLost() == 0 ? "}" : ",\"lost\":\"" + pulled.getLost() + "\"}");
    }

    public static JsonReply of(LogReads.Excerpt read) {
        String rest = ",\"nextOffset\":\"" + read.nextOffset() + "\",\"endOffset\":\"" + read.endOffset()
                + "\",\"lost\":\"" + read.lost() + "\"}";
        return reply(read.deliveries(), read.bytes(), rest);
    }

    public static JsonReply of(PendingMessages.Page page) {
        return reply(page.deliveries(), page.bytes(), ",\"nextPageToken\":\"" + page.nextToken() + "\"}");
    }

    private static JsonReply reply(List<Delivery> deliveries, long recordBytes, String rest) {
        long framingBytes = BYTES_PER_MESSAGE;
        for (Delivery delivery : deliveries) {
            int each = BYTES_PER_MESSAGE
                    + (delivery.getTopic().isEmpty()
                            ? 0
                            : BYTES_PER_TOPIC + delivery.getTopic().length());
            for (DeliveredRange range : delivery.getRangesList()) {
                framingBytes += (range.getEnd() - range.getStart()) * each;
            }
        }
        long expectedBytes = recordBytes / 3 * 4 + framingBytes;
        return new JsonReply(expectedBytes, () -> {
            JsonBytes json = new JsonBytes(expectedBytes).raw(MESSAGES);
            deliveries.forEach(delivery -> write(delivery, json));
            return json.close(']').raw(piece(rest)).toBuffer();
        });
    }

    private static void write(Delivery delivery, JsonBytes json) {
        // A topic's name needs no escapes.
        String topic = delivery.getTopic().isEmpty() ? "" : ",\"topic\":\"" + delivery.getTopic() + "\"";
        byte[] beforeOffset = piece(topic + ",\"partition\":" + delivery.getPartition() + ",\"publishTime\":\""
                + Instant.ofEpochMilli(delivery.getBatch().getPublishTimeMillis()) + "\",\"offset\":\"");
        byte[] ackId = piece("\",\"ackId\":\"" + AckIds.prefixOf(delivery.getTicket()));
        DeliveredRecords.forEach(delivery, (record, offset, attempt) -> {
            json.raw('{');
            if (record.fieldBits() != 0) {
                writeFields(record, json);
            }
            if (record.isTombstone()) {
                json.raw(TOMBSTONE);
            } else {
                writePayload(record, json);
            }
            json.raw(beforeOffset).number(offset);
            if (attempt > 0) {
                json.raw(ackId).number(offset).raw(ATTEMPT).number(attempt);
            } else {
                json.raw('"');
            }
            json.raw('}').raw(',');
        });
    }

    private static void writeFields(RecordReader record, JsonBytes json) {
        writeText(record, Field.ID, ID, json);
        if (!record.has(Field.KEY)
                || Utf8.isWellFormed(record.array(), record.start(Field.KEY), record.length(Field.KEY))) {
            writeText(record, Field.KEY, KEY, json);
        } else {
            json.raw(KEY_BASE64)
                    .base64(record.array(), record.start(Field.KEY), record.length(Field.KEY))
                    .raw(',');
        }
        writeText(record, Field.SUBJECT, SUBJECT, json);
        if (record.has(Field.HEADERS)) {
            json.raw(HEADERS);
            record.forEachHeader((name, value) -> json.string(name.array(), name.start(), name.length())
                    .raw(':')
                    .string(value.array(), value.start(), value.length())
                    .raw(','));
            json.close('}').raw(',');
        }
        if (record.has(Field.DELIVERY_TIME)) {
            json.raw(DELIVER_TIME).time(record.deliverMillis()).raw(',');
        }
        if (record.has(Field.EXPIRY)) {
            json.raw(EXPIRE_TIME).time(record.expireMillis()).raw(',');
        }
        if (record.has(Field.SCHEMA_VERSION)) {
            json.raw(SCHEMA_VERSION).number(record.schemaVersion()).raw(',');
        }
    }

    private static void writeText(RecordReader record, Field field, byte[] name, JsonBytes json) {
        if (record.has(field)) {
            json.raw(name)
                    .string(record.array(), record.start(field), record.length(field))
                    .raw(',');
        }
    }

    private static void writePayload(RecordReader record, JsonBytes json) {
        byte[] array = record.array();
        switch (record.form()) {
            case JSON -> json.raw(JSON).raw(array, record.payloadStart(), record.payloadLength());
            case TEXT -> json.raw(TEXT).string(array, record.payloadStart(), record.payloadLength());
            case BYTES -> json.raw(BASE64).base64(array, record.payloadStart(), record.payloadLength());
        }
    }
}
