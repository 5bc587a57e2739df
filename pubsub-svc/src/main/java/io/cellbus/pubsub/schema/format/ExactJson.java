package io.cellbus.pubsub.schema.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ValueNode;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Limits;
import io.cellbus.api.Payloads;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * Reads JSON into trees in which no number is rounded, and equal numbers are equal nodes however they were written. A
 * name that repeats in an object is refused, as readers differ on which value counts.
 */
final class ExactJson {
    private static final int MAX_DIGITS = 1000;
    private static final int MAX_TOKENS = 1_000_000;

    private static final class CanonicalNumbers extends JsonNodeFactory {
        private final transient LongConsumer chargeZeros;

        /** @param chargeZeros is told what an exponent adds, since 1e999 takes far more room than its text */
        CanonicalNumbers(LongConsumer chargeZeros) {
            this.chargeZeros = chargeZeros;
        }

        @Override
        public ValueNode numberNode(BigDecimal value) {
            if (Math.abs((long) value.scale()) > MAX_DIGITS) {
                throw Reason.TOO_LARGE.because("A number reaches over " + MAX_DIGITS + " places from its point.");
            }
            BigDecimal shortest = value.stripTrailingZeros();
            if (shortest.scale() > 0) {
                return DecimalNode.valueOf(shortest);
            }
            chargeZeros.accept(-shortest.scale());
            BigInteger whole = shortest.toBigInteger();
            if (whole.bitLength() < Integer.SIZE) {
                return numberNode(whole.intValue());
            }
            return whole.bitLength() < Long.SIZE ? numberNode(whole.longValue()) : numberNode(whole);
        }
    }

    private static final JsonMapper PAYLOAD_MAPPER = mapper(Limits.JSON_DEPTH, Evaluation::spend);
    private static final ObjectReader PAYLOADS = PAYLOAD_MAPPER.reader();
    private static final ObjectReader DEFINITIONS =
            mapper(Limits.SCHEMA_DEPTH, zeros -> {}).reader();
    private static final ObjectWriter SORTED = PAYLOAD_MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

    private ExactJson() {}

    private static JsonMapper mapper(int depth, LongConsumer chargeZeros) {
        JsonFactory json = Payloads.strictJson(depth, MAX_TOKENS);
        json.setStreamReadConstraints(json.streamReadConstraints()
                .rebuild()
                .maxNumberLength(MAX_DIGITS)
                .build());
        return JsonMapper.builder(json)
                .nodeFactory(new CanonicalNumbers(chargeZeros))
                .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                .build();
    }

    static JsonNode definition(String text) {
        Region bytes = Region.of(text.getBytes(StandardCharsets.UTF_8));
        Payloads.requireOneValue(DEFINITIONS.getFactory(), "The definition", bytes.array(), 0, bytes.length());
        return read(DEFINITIONS, "The definition", bytes, Faults::ofDefinition);
    }

    /** For use within an evaluation. The caller has checked that the payload is one JSON value. */
    static JsonNode payload(Region bytes) {
        return read(PAYLOADS, "The payload", bytes, cause -> Faults.ofPayload(Faults.ROOT, cause));
    }

    private static JsonNode read(
            ObjectReader reader, String what, Region bytes, Function<String, CellbusException> fault) {
        try {
            return reader.readTree(bytes.array(), bytes.start(), bytes.length());
        } catch (MismatchedInputException e) {
            throw fault.apply("the name at "
                    + ((JsonParser) e.getProcessor()).getParsingContext().pathAsPointer() + " is given twice");
        } catch (NumberFormatException e) {
            throw Reason.TOO_LARGE.because("A number's exponent is too large.", e);
        } catch (IOException e) {
            throw Payloads.notJson(what, e);
        }
    }

    /** The same text for equal values, and only for those. */
    static String canonical(JsonNode value) {
        try {
            return SORTED.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }
}
