package io.cellbus.api;

import com.google.common.base.Utf8;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message as its publisher wrote it.
 *
 * @param id a repeat of it within the topic's dedup window is stored once
 * @param key chooses the partition, and the order under a KEY subscription
 * @param source set on a copy of another message; it then takes the id's place in deduplication
 * @param tombstone it deletes its key from a compacted topic, and its payload is empty
 * @param schemaVersion the version of the topic's schema that the payload follows, or 0
 */
public record Message(
        @Nullable String id,
        @Nullable ByteString key,
        @Nullable String subject,
        Map<String, String> headers,
        Form form,
        ByteString payload,
        @Nullable ByteString source,
        boolean tombstone,
        Timing timing,
        int schemaVersion) {

    public Message(
            @Nullable String id,
            @Nullable ByteString key,
            @Nullable String subject,
            Map<String, String> headers,
            Form form,
            ByteString payload,
            @Nullable ByteString source) {
        this(id, key, subject, headers, form, payload, source, false, Timing.NONE, 0);
    }

    /** The array is not copied: leave it unchanged until the message is published. */
    public static Message bytes(byte[] payload) {
        return of(Form.BYTES, UnsafeByteOperations.unsafeWrap(payload));
    }

    public static Message text(String payload) {
        return of(Form.TEXT, utf8("The text", payload));
    }

    public static Message json(String payload) {
        return of(Form.JSON, utf8("The JSON", payload));
    }

    public static Message of(Form form, ByteString payload) {
        return new Message(null, null, null, Map.of(), form, payload, null);
    }

    public static Message tombstone(String key) {
        return tombstone(utf8("The key", key));
    }

    public static Message tombstone(ByteString key) {
        return new Message(null, key, null, Map.of(), Form.BYTES, ByteString.EMPTY, null, true, Timing.NONE, 0);
    }

    public Message withId(String id) {
        return new Message(id, key, subject, headers, form, payload, source, tombstone, timing, schemaVersion);
    }

    public Message withKey(String key) {
        return withKey(utf8("The key", key));
    }

    public Message withKey(ByteString key) {
        return new Message(id, key, subject, headers, form, payload, source, tombstone, timing, schemaVersion);
    }

    public Message withSubject(String subject) {
        return new Message(id, key, subject, headers, form, payload, source, tombstone, timing, schemaVersion);
    }

    public Message withHeader(String name, String value) {
        return withHeaders(Map.of(name, value));
    }

    /** Adds to the headers, replacing any of the same name. */
    public Message withHeaders(Map<String, String> added) {
        Map<String, String> all = new LinkedHashMap<>(headers);
        all.putAll(added);
        return new Message(id, key, subject, all, form, payload, source, tombstone, timing, schemaVersion);
    }

    public Message withSource(ByteString source) {
        return new Message(id, key, subject, headers, form, payload, source, tombstone, timing, schemaVersion);
    }

    /** Subscriptions hold the message back until then. */
    public Message withDeliverTime(Instant time) {
        return withTiming(new Timing(time, null, timing.expireTime(), timing.ttl()));
    }

    /** Subscriptions hold the message back for this long after it is published. */
    public Message withDelay(Duration delay) {
        return withTiming(new Timing(null, delay, timing.expireTime(), timing.ttl()));
    }

    /** Subscriptions do not deliver the message from then on. */
    public Message withExpireTime(Instant time) {
        return withTiming(new Timing(timing.deliverTime(), timing.delay(), time, null));
    }

    /** Subscriptions deliver the message only for this long after it is due. */
    public Message withTtl(Duration ttl) {
        return withTiming(new Timing(timing.deliverTime(), timing.delay(), null, ttl));
    }

    public Message withTiming(Timing timing) {
        return new Message(id, key, subject, headers, form, payload, source, tombstone, timing, schemaVersion);
    }

    public Message withSchemaVersion(int schemaVersion) {
        return new Message(id, key, subject, headers, form, payload, source, tombstone, timing, schemaVersion);
    }

    /** Whether it has anything besides its payload and its key. */
    public boolean hasFieldsBesidesKey() {
        return id != null
                || subject != null
                || !headers.isEmpty()
                || source != null
                || tombstone
                || !timing.isNone()
                || schemaVersion != 0;
    }

    public String payloadText() {
        return payload.toStringUtf8();
    }

    /** Encodes text, refusing half a surrogate pair, which the JDK would silently turn into "?". */
    public static ByteString utf8(String what, String text) {
        try {
            int unused = Utf8.encodedLength(text);
        } catch (IllegalArgumentException e) {
            throw Reason.INVALID_ARGUMENT.because(what + " is not valid Unicode: " + e.getMessage() + ".");
        }
        return ByteString.copyFromUtf8(text);
    }
}
