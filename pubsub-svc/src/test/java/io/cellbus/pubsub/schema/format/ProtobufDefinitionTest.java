package io.cellbus.pubsub.schema.format;

import static io.cellbus.pubsub.schema.format.Definitions.accepts;
import static io.cellbus.pubsub.schema.format.Definitions.amid;
import static io.cellbus.pubsub.schema.format.Definitions.brokenField;
import static io.cellbus.pubsub.schema.format.Definitions.hex;
import static io.cellbus.pubsub.schema.format.Definitions.refused;
import static io.cellbus.pubsub.schema.format.Definitions.validate;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import io.cellbus.api.Form;
import io.cellbus.api.Reason;
import io.cellbus.api.batch.Region;
import io.cellbus.api.v1.Schema;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtobufDefinitionTest {
    private static final String ORDER = """
            syntax = "proto3";
            package shop.v1;
            import "google/protobuf/timestamp.proto";
            option java_package = "x";
            message Order {
              message Line { string sku = 1; repeated sint32 sizes = 2; }
              enum State { NEW = 0; }
              int32 id = 1 [(mine) = true];
              repeated Line lines = 2;
              map<string, State> states = 3;
              oneof when { google.protobuf.Timestamp at = 4; double age = 5; }
              optional Order parent = 6;
              reserved 8, 10 to 12;
              reserved "old";
            }
            """;
    private static final String GOOD = "0801 1207 0a0161 12020102 1a05 0a016b 1007 2202 0805 3200 5801";

    private static Definition schema(String text) {
        return Definitions.compile(Schema.Type.PROTOBUF, text);
    }

    @ParameterizedTest
    @CsvSource({
        "0a0161, $.id: it is not encoded as int32",
        "08 8080808020, $.id: the number",
        "1203 0a01ff, $.lines.sku: the string",
        "12 ffffffff07, $.lines: it is cut short",
        "12 ffffffff0f, $.lines: it is cut short",
        "1202 0a05 6161616161, $.lines.sku: it is cut short",
        "3202 3801, $.parent: Order has no field numbered 7",
        "29 0000, $.age: it is cut short",
        "00, $: it is cut short"
    })
    void aViolationNamesItsField(String payload, String named) {
        validate(schema(ORDER), Form.BYTES, hex(GOOD));

        assertThat(refused(Reason.SCHEMA_VIOLATION, () -> validate(schema(ORDER), Form.BYTES, hex(payload))))
                .startsWith(named);
    }

    @Property(seed = "1", tries = 10)
    void whatPassesProtobufParses(@ForAll long seed) throws InvalidProtocolBufferException {
        Descriptor type = ProtoSource.messageOf(ORDER, "shop.v1.Order");
        Definition schema = new ProtobufDefinition(type);
        Random random = new Random(seed);
        for (int round = 0; round < 300; round++) {
            byte[] damaged = hex(GOOD).toByteString().toByteArray();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            if (accepts(schema, Form.BYTES, amid(damaged))) {
                assertThat(DynamicMessage.parseFrom(type, damaged).isInitialized())
                        .isTrue();
            }
        }
    }

    @Test
    void proto2HasRequiredFieldsAndClosedEnums() {
        Definition schema = schema("enum E { A = 1; } message M { required E e = 1; }");

        validate(schema, Form.BYTES, hex("0801"));
        assertThat(refused(Reason.SCHEMA_VIOLATION, () -> validate(schema, Form.BYTES, hex(""))))
                .startsWith("$.e: the required");
        assertThat(refused(Reason.SCHEMA_VIOLATION, () -> validate(schema, Form.BYTES, hex("0802"))))
                .startsWith("$.e: the enum");
    }

    @Test
    void nestingHasALimit() {
        ByteString nested = ByteString.EMPTY;
        for (int depth = 0; depth < 200; depth++) {
            nested = com.google.protobuf.BytesValue.of(nested)
                    .toByteString()
                    .concat(ByteString.copyFrom(new byte[] {0x10, 1}));
        }
        Region payload = Region.of(nested.toByteArray());

        refused(
                Reason.TOO_LARGE,
                () -> validate(schema("message M { optional M m = 1; optional int32 n = 2; }"), Form.BYTES, payload));
        refused(Reason.INVALID_ARGUMENT, () -> schema("message M {".repeat(5000) + "}".repeat(5000)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            message M { optional int32 a = 1 }                          | definition:1
            message M { optional Nope a = 1; }                          | Nope
            message M { optional int32 a = 1; optional int32 b = 1; }   | M.b
            import 'other.proto'; message M {}                          | loads no file
            message M {} message N {}                                   | messageType
            """)
    void aBadDefinitionIsExplained(String text, String cause) {
        assertThat(refused(Reason.INVALID_ARGUMENT, () -> schema(text))).contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            optional int32 a = 1;                        | optional int32 renamed = 1; optional M b = 2; | ok | ok
            optional int32 a = 1;                        | optional int64 a = 1;                         | ok | $.a
            optional int32 a = 1;                        | optional sint32 a = 1;                        | $.a | $.a
            optional int32 a = 1;                        | optional int32 a = 2;                         | $.a | $.a
            optional int32 a = 1;                        | required int32 a = 1;                         | $.a | ok
            optional string a = 1;                       | repeated string a = 1;                        | ok | $.a
            map<string, int32> a = 1;                    | map<string, string> a = 1;                    | $.a.value | $.a.value
            optional int32 a = 1; optional int32 b = 2;  | oneof c { int32 a = 1; int32 b = 2; }         | $.c | ok
            enum E { A = 0; } optional E e = 1;          | enum E { A = 0; B = 1; } optional E e = 1;    | ok | $.e
            enum E { A = 0; B = 1; } optional E e = 1;   | enum E { B = 0; A = 1; } optional E e = 1;    | $.e | $.e
            """)
    void aChangeIsJudgedBothWays(String before, String after, String backward, String forward) {
        Definition first = schema("message M {" + before + "}");
        Definition second = schema("message M {" + after + "}");

        assertThat(brokenField(first, second)).isEqualTo(backward);
        assertThat(brokenField(second, first)).isEqualTo(forward);
    }

    @ParameterizedTest
    @CsvSource({
        "google.protobuf.Timestamp, google.protobuf.Duration, $.a",
        "google.protobuf.StringValue, google.protobuf.BytesValue, $.a",
        "google.protobuf.Timestamp, google.protobuf.Timestamp, ok",
        "Time, google.protobuf.Timestamp, ok"
    })
    void oneWellKnownTypeCannotBecomeAnother(String before, String after, String broken) {
        String text = """
                syntax = 'proto3';
                import 'google/protobuf/timestamp.proto';
                import 'google/protobuf/duration.proto';
                import 'google/protobuf/wrappers.proto';
                message M { message Time { int64 seconds = 1; } %s a = 1; }
                """;

        assertThat(brokenField(schema(text.replace("%s", before)), schema(text.replace("%s", after))))
                .isEqualTo(broken);
    }
}
